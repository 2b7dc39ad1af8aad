"""`serve` behind nginx, which ends TLS."""

import socket
import ssl
import subprocess

import httpx2
import pytest
import trustme
from playwright.sync_api import expect
from support import lay_out
from viewing import ORCHARD, PEAR, accept, go, press, program

import memfold

pytestmark = pytest.mark.browser

NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path a; uwsgi_temp_path b; scgi_temp_path c;
  server {
    listen 127.0.0.1:%d ssl;
    ssl_certificate server.pem;
    ssl_certificate_key server.pem;
    location / { proxy_pass %s; proxy_set_header Host $http_host; client_max_body_size 10m; }
  }
}
"""


def test_the_viewer_works_behind_a_tls_proxy(start_serve, servers, visit, folder, tmp_path):
    server, authority = start_serve(lay_out(folder, ORCHARD)), trustme.CA()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    home = lay_out(tmp_path / "nginx", {"nginx.conf": NGINX % (port, server.url)})
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(home / "server.pem")
    nginx = servers.enter_context(subprocess.Popen([program("nginx"), "-p", home, "-c", "nginx.conf", "-e", "stderr"]))
    servers.callback(nginx.terminate)
    authority.configure_trust(trusting := ssl.create_default_context())
    with httpx2.Client(transport=httpx2.HTTPTransport(verify=trusting, retries=8), trust_env=False) as client:
        assert client.get(f"https://127.0.0.1:{port}/healthz").headers["server"].startswith("nginx")

    tab = visit(f"https://127.0.0.1:{port}/#/edit/pear")
    tab.get_by_label("Token").fill(server.token("write"))
    press(tab, "Open")
    tab.get_by_label("Markdown").fill(typed := PEAR.replace("Prune in spring", "Pears like frost"))
    tab.reload()
    press(tab, "Save")
    expect(tab.locator(".prose")).to_contain_text("Pears like frost.")
    expect(tab.locator("#sidebar nav a")).to_have_text(["Notes", "Graph", "At start", "History", "Health"])
    press(tab, "Rename or move")
    tab.get_by_label("Name, with").fill("trees/pear")
    accept(tab, "Move")
    expect(tab.locator(".bar .id")).to_have_text("trees/pear")
    assert (folder / "trees/pear.md").read_text() == typed
    go(tab, "history")
    expect(tab.locator(".operation")).to_have_text(["move", "edit"])
    with memfold.open(folder) as memory:
        memory.forget("well")
    expect(tab.locator(".operation")).to_have_text(["forget", "move", "edit"])
