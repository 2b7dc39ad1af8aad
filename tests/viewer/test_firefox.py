"""The viewer's main jobs, in a real Firefox."""

from pathlib import Path

import pytest
from conversation_logs import write_log
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait
from viewing import program

pytestmark = pytest.mark.browser


class Firefox:
    def __init__(self, driver):
        self.driver = driver
        self.until = WebDriverWait(driver, 30, 0.1, [StaleElementReferenceException]).until

    def find(self, selector, text=""):
        def matching(driver):
            return next((each for each in driver.find_elements("css selector", selector) if text in each.text), None)

        return self.until(matching, f"no {selector} has “{text}”")

    def press(self, text, within="main"):
        def clicked(driver):
            self.find(f"{within} :is(a, button):not([aria-disabled=true])", text).click()
            return True

        self.until(clicked)

    def go(self, route):
        self.driver.get(f"{self.driver.current_url.partition('#')[0]}#/{route}")


@pytest.fixture
def firefox(monkeypatch):
    monkeypatch.setenv("SE_OFFLINE", "true")  # Selenium would otherwise look for drivers on the web
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("--headless")
    options.set_preference("services.settings.server", "data:,")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield Firefox(driver)


def test_the_main_jobs(shop, home, start_view, servers, firefox):
    write_log("claude-code", home, Path.cwd(), [("user", "We dropped the message queue because polling was simpler.")])
    driver, find, press = firefox.driver, firefox.find, firefox.press
    driver.get(start_view().printed)
    find("#query").send_keys("message queue")
    press("polling")
    press("Save as a note")
    find(".toast", "Saved as a note")

    press("New note", "#sidebar")
    find("[name=text]").send_keys("Staging runs on port 9443.")
    find(".notice", "Possible duplicates")
    press("Save")
    press("Save", "dialog")
    find(".prose", "9443")
    press("Health", "#sidebar")
    find(".side", "8443")
    press("Supersede the other")
    press("Apply", "dialog")
    find(".empty", "Nothing needs attention")

    firefox.go("edit/releases")
    find("textarea").send_keys(Keys.CONTROL, Keys.END)
    find("textarea").send_keys("\nThey are tagged.")
    driver.refresh()
    find(".notice", "draft was restored")
    shop.edit("releases", replace=("main", "trunk"))
    press("Save")
    find(".prose", "from trunk.\nThey are tagged.")
    press("Rename or move")
    find("dialog option", "Local").click()
    press("Move", "dialog")
    find("article .scope", "local")

    servers.close()
    start_view()
    driver.refresh()
    find("article", "They are tagged.")
    press("Graph", "#sidebar")
    press("Find")
    find(".nodes input").send_keys("answers")
    find(".selected", "Open")
    press("History", "#sidebar")
    find(".operation", "move")
    shop.forget("answers")
    find(".operation", "forget")

    first, address = driver.current_window_handle, driver.current_url
    driver.switch_to.new_window("tab")
    driver.get(address)
    find("#signOut").click()
    find(".sign-in")
    driver.switch_to.window(first)
    find(".sign-in")


def test_a_type_with_the_name_of_a_scope_is_called_a_type(shop, start_view, cli, firefox):
    cli.json("remember", "The launch is in spring.", "--type", "project")
    firefox.driver.get(start_view().printed)
    firefox.find("#query").send_keys("launch")
    firefox.find(".type", "type project")
