"""Credentials as people paste and say them, and text that only looks like that. Fakes are made at run time."""

import random
import re
import string

import pytest

from memfold.secrets import redacted, secrets_in
from memfold.secrets.issuers import PREFIXED

ALPHANUMERIC = string.ascii_letters + string.digits
WORDS = ["marmalade", "walrus", "copper", "lantern", "thistle", "harbor", "pickle", "falcon", "meadow", "quince"]


def fake(sort, chance):
    def drawn(alphabet, length):
        return "".join(chance.choices(alphabet, k=length))

    word, digits, hexadecimal = chance.choice(WORDS), drawn(string.digits, 4), drawn("0123456789abcdef", 32)
    passwords = [
        word + digits,
        f"{word.title()}{digits}!",
        f"{word.title()}-{chance.choice(WORDS).title()}-{digits[:2]}",
        f"{word.title()}{chance.choice('@#$%&*_')}{digits}",
        f"k{drawn(ALPHANUMERIC, 6)}{chance.choice('!#%^*')}7{drawn(ALPHANUMERIC, 6)}",
        f"Z4q{drawn(ALPHANUMERIC, 14)}9x",
    ]
    return {
        "password": chance.choice(passwords),
        "word": word,
        "phrase": " ".join(chance.sample(WORDS, 4)),
        "chain": "-".join(chance.sample(WORDS, 4)),
        "twelve": " ".join(chance.choices(WORDS, k=12)),
        "pin": digits,
        "key": chance.choice([drawn(ALPHANUMERIC, 32), drawn(ALPHANUMERIC + "-_", 40) + "a", hexadecimal]),
        "random": drawn(ALPHANUMERIC, 40),
        "base64": f"A{drawn(ALPHANUMERIC + '+/', 42)}=",
        "base32": drawn(string.ascii_uppercase + "234567", 32),
        "slashed": f"{drawn(ALPHANUMERIC, 6)}{chance.choice('/@#?')}{drawn(ALPHANUMERIC, 8)}",
        "groups": "-".join(drawn(string.ascii_uppercase + string.digits, 5) for _ in range(5)),
        "codes": ", ".join(f"{drawn(string.digits, 4)}-{drawn(string.digits, 4)}" for _ in range(3)),
        "hash": drawn("0123456789abcdef", 40),
        "uuid": "-".join(drawn("0123456789abcdef", length) for length in (8, 4, 4, 4, 12)),
    }[sort]


def filled(template, seed):
    chance = random.Random(f"{template}{seed}")
    return re.sub("«(.+?)»", lambda slot: fake(slot[1], chance), template)


def cases(text):
    return [line.replace("⏎", "\n") for line in text.strip().split("\n")]


# `«sort»` is the secret, and `⏎` a line break.
SECRETS = cases("""
the db password is «password»
The password for staging is «password».
The password for the staging Postgres user `app` is `«password»`, so keep it safe.
The **password** is **«password»**.
The `password` is *«password»*
The wifi password at the cabin is "«phrase»".
The guest wifi password is «word».
Wi-Fi password: «word»
My password's «password» if you need it.
Log in as admin with password «password» and then open the settings.
Log in as ada@shop.invalid with «password».
Use «password» as the password.
«password» is the root password on the build box.
I changed the root password to «password» yesterday.
The admin password was reset to «password» on Monday.
Password has been changed to `«password»`
The password is now «password»
Ada's new password (since March): «password»
We rotated the database password. It's now «password».
The Grafana login is admin / «password»
creds: deploy:«password»
Test account credentials are qa@shop.invalid / «password».
Router: admin/«password»
user ada, pw «password»
user: ada pass: «password»
pwd=«password»
Jenkins password - «password»
Password → «password»
The zip is protected with the password «password».
The PDF opens with password '«password»'.
If it asks for a password, type «password».
The sudo password on the Pi, which Ada set up last week, is «password».
The password for staging⏎is «password».
Password:⏎⏎```⏎«password»⏎```
## Password⏎⏎«password»
- **Password**: `«password»`
- **Password (prod):** «password»
The passphrase is «phrase».
The passphrase for my SSH key is "«phrase»".
GPG passphrase: «chain»
The backup is encrypted with the passphrase «chain» and kept offsite.
My seed phrase is «twelve».
Wallet mnemonic: «twelve»
My PIN is «pin».
The PIN for the company card is «pin»
my phone's pin is «pin», don't tell
SIM PIN: «pin»
The iPad passcode is «pin».
The door code is «pin».
The code for the garage is «pin».
Alarm code: «pin»
The safe's combination lock code is «pin»
GitHub recovery codes: «codes»
my API key is «key»
The Datadog key is «key».
The API key for the weather service is «key», on the free plan.
Use the token «key» for the staging API.
Use «key» as the API key.
Heroku API key: «uuid»
The Postmark server token is «uuid».
Client secret for the billing app: `«key»`
The webhook signing secret was rotated to «key».
Here's the deploy token, valid until Friday: «key»
The token that Ada sent me, «random», works on staging only.
The AWS secret access key is «base64»
The TOTP secret is «base32».
2FA seed: «base32»
The licence key is «groups».
数据库密码是«password»。
测试环境的密码为 «password»，不要外传
**密码**：`«password»`
账号 admin，密码 «password»
我把服务器密码改成了«password»
银行卡密码是«pin»
API 密钥：«key»
访问令牌是 «key»
门禁密码：«pin»
Das Passwort ist «password».
export DATABASE_PASSWORD_PROD=«password»
SSHPASS=«word» sshpass -e ssh box
POSTGRES_PASSWORD: «word»
spring.datasource.password=«password»
  password: «password» # staging
const dbPassword = '«password»';
password: str = "«password»"
'password' => '«password»',
<password>«password»</password>
<add key="ApiKey" value="«key»" />
- name: DB_PASSWORD⏎  value: «password»
password: |⏎  «password»
ENV API_TOKEN «key»
JWT_SECRET=«password»
SECRET_KEY_BASE=«key»
DD_APP_KEY=«hash»
APP_KEY=base64:«base64»
//registry.invalid/:_authToken=«uuid»
{"auths": {"registry.invalid": {"auth": "«base64»"}}}
PrivateKey = «base64»
Endpoint=sb://shop.invalid/;SharedAccessKeyName=root;SharedAccessKey=«base64»
Driver=x;Uid=sa;Pwd=«password»;Encrypt=yes
machine shop.invalid login ada password «password»
db.invalid:5432:shop:app:«password»
CREATE USER app WITH PASSWORD '«word»';
CREATE USER app IDENTIFIED BY '«password»';
requirepass «password»
requests.get(url, auth=("ada", "«password»"))
X-Api-Key: «key»
curl -H "PRIVATE-TOKEN: «key»" https://shop.invalid
Authorization: Token «hash»
Authorization: «key»
Cookie: sessionid=«key»; theme=dark
curl -u admin:«password» https://shop.invalid
curl -sS --user 'admin:«password»' https://shop.invalid
curl https://shop.invalid \\⏎  -u «key»:
Run `mysql -h db -u root -p«password» shop` first.
mysqldump -u root -p'«password»' shop
psql-wrapper --password «password» --host db
wget --http-password=«word» https://shop.invalid
sshpass -p '«password»' ssh -p 2222 ada@box
docker login -u ada -p «password» registry.invalid
echo "«password»" | sudo -S reboot
redis-cli -h cache -a «password» ping
Cache: run `redis-cli AUTH «password»` first
redis-cli -h cache AUTH «password»
sqlcmd -S db -U sa -P "«password»"
smbclient //nas/share -U ada%«password»
htpasswd -bc .htpasswd ada «password»
openssl pkcs12 -export -passout pass:«password»
keytool -list -storepass «password»
vault-cli --token «key»
gh secret set DEPLOY --body «random»
aws configure set aws_secret_access_key «base64»
git clone https://«key»@git.invalid/shop.git
https://«hash»:x-oauth-basic@git.invalid/shop.git
postgres://app:«slashed»@db.invalid:5432/shop
amqp://app:«slashed»@broker
mongodb+srv://app:«password»@cluster.invalid/shop?appName=a@b
app:«password»@tcp(db:3306)/shop
https://maps.invalid/api?q=oslo&key=«key»&zoom=2
https://blob.invalid/a.zip?sv=2031-01-01&sig=«random»%3D
https://bucket.invalid/a?X-Amz-Expires=60&X-Amz-Signature=«key»
| Service | User | Password |⏎|---|---|---|⏎| Wiki | ada | in the safe |⏎| Grafana | admin | `«password»` |
| Service | API key | Notes |⏎|---|---|---|⏎| Maps | «key» | free plan |
| password | «password» |
host,user,password⏎db,app,«password»
Marta said the password for the shared Netflix account is «password» (lowercase).
The staging box uses the password «password» for the deploy user.
Staging DB: user `app`, password `«password»`, port 5432.
SSH into 10.0.0.4 as root; the password's still «password».
I set the NAS admin password to "«word»".
Her email password is «password» and she never changes it.
Remember that my laptop password is: «password»
The password to the admin panel: «password»
Password for Jenkins = «password»
The temporary password they gave me is «password», to be changed at first login.
The password should be «password» unless someone changed it.
Default password is «word», username is admin.
The master password for Bitwarden is «chain».
The keystore's store password is «password»
The user's wifi is HomeNet and the password is «word».
WiFi: HomeNet / «password»
The wifi key is «password».
The RDP login for the jump host is Administrator with «password».
Sign in to the portal using ada and «password».
Username ada, passwd «password»
u: ada p/w: «password»
You can unlock the vault with «password».
The disk decrypts with the passphrase `«phrase»`.
LUKS passphrase — «phrase»
Passphrase: **«phrase»**
The passphrase on the key is «password».
The recovery phrase for the wallet:⏎«twelve»
The secret word for the bank is «word».
My debit card PIN number is «pin».
Use PIN «pin» at the gate.
I changed my PIN to «pin».
The code to get into the office is «pin».
The combination for the bike lock is «pin».
The combination to the safe is «pin».
Unlock the tablet with «pin».
The voicemail PIN's «pin».
The CVV is «pin».
Our Algolia admin key is «key» (do not expose it).
The key for the Mistral API is «random».
OpenWeather key: «key»
The key is «key».
Cloudflare token → «random»
Twilio auth token «key»
Twilio SID is in the console and the auth token is `«key»`.
The Okta API token we use for provisioning is «random».
I generated a new PAT: «random»
For the sandbox, authenticate with «random».
The service account's secret is «password».
The HMAC secret for webhooks is "«password»".
The encryption key for backups is «base64».
The Rails master key is «key».
The refresh token I got back was «random».
Azure storage key: «base64»
The wallet's private key is 0x«hash»
The shared secret for RADIUS is «password».
The API credential is «random».
wifi密码«password»
路由器的管理员密码是 «password»，用户名是 admin
我的邮箱密码：«password»
数据库口令为«password»
root 的密码设置为 «password»
密码是«word»。
登录用 admin/«password»
高德地图的 key 是 «key»
手机解锁码是«pin»
PIN码是«pin»
SECRET_KEY = '«random»'
client_secret: «key»
"apiKey": "«uuid»"
api_key = "«key»"
token = "«hash»"
REDIS_AUTH=«password»
DB_PASS="«phrase»"
MYSQL_PWD=«password» mysql -u root
$env:API_KEY = "«key»"
set DB_PASSWORD=«password»
define('DB_PASSWORD', '«password»');
os.environ["API_KEY"] = "«key»"
kubectl create secret generic db --from-literal=password=«password»
docker run -e MYSQL_ROOT_PASSWORD=«word» mysql
mvn deploy -Dsonar.login=«hash»
psk="«phrase»"
wpa_passphrase=«word»
client-key-data: «base64»
bindpw «password»
snmp-server community «password» RO
jdbc:mysql://db/shop?user=app&password=«password»&ssl=true
redis://default:«random»@cache.invalid:6379
az login --service-principal -u app -p «password» --tenant shop
unzip -P «password» a.zip
echo 'root:«password»' | chpasswd
nmcli dev wifi connect Home password «password»
Ocp-Apim-Subscription-Key: «key»
X-Hub-Secret: «key»
| **API token** | `«key»` | staging |
| Name | Value |⏎|---|---|⏎| DB_PASSWORD | «password» |
| 服务 | 账号 | 密码 |⏎|---|---|---|⏎| 数据库 | root | «password» |
| Door | PIN |⏎|---|---|⏎| Front | «pin» |
Demo: qa@shop.invalid / «password»
PagerDuty routing key: «key»
webhook_secret: «password»
AUTH_SALT=«random»
wandb login «hash»
The garage keypad is «pin».
Passwords:⏎- staging: «password»
API keys:⏎⏎- Maps: «key»
""")

HARMLESS = cases("""
The redis-cli AUTH command takes two arguments.
With redis-cli the AUTH command takes two arguments. See https://redis.invalid/auth.
The password is in the safe.
The password for staging is in 1Password, under Staging2031.
The password is stored in Vault at `secret/prod/db1`.
The password is kept in the DB_PASSWORD variable.
The database password is `$DB_PASSWORD`.
The password is required.
The password is wrong, so ask Ada.
The password is case-sensitive.
The password is at least 12 characters long.
The password was changed on 2031-03-04.
The password was rotated in 2031 by Ada.
The password is the same as for staging.
Her password manager is Enpass.
The password policy is strict.
The password reset bug is SHOP-1234.
Passwords are hashed with argon2id, and were SHA-256 before.
For the password, ask ada1990@shop.invalid.
Password: see the team vault
Password: Bitwarden
The passphrase is written down somewhere safe.
The password prompt appears twice on Ubuntu2204.
password = getpass.getpass()
password=db_password
connect(user=user, password=password, port=5432)
password: SecretStr | None = None
"password": "Enter your password"
DB_PASSWORD=⏎DB_HOST=db01.shop
PASSWORD_FILE=/run/secrets/db1
PASSWORD_MIN_LENGTH=1024
password:⏎  type: string
Pass --password to be asked for it.
The API key was rotated in commit «hash».
The token bug was fixed in «hash».
The commit that removed the token is «hash».
The API key's id is «uuid».
The cache key is «hash».
The primary key is «uuid».
Idempotency-Key: «uuid»
{"key": "«uuid»"}
The GPG key is «hash».
The public key is «base64».
The secret is named prod-db-credentials-v2.
secretName: k8s-s3-ec2-backup
The token limit is 128000.
The key is consistency.
We pin numpy to 1.26 and pin the action to «hash».
All 1200 tests pass: 1200 of 1200.
The exit code is 1603.
The zip code is 94110.
The PIN was changed in 2031.
The login is ada1990.
The admin page is at admin/settings2.
docker run -u 1000:1000 -p 3306:3306 mysql
mysql -u root -p shop
curl -u "$USER:$TOKEN" https://shop.invalid
curl -u user:password https://shop.invalid
ssh://git@git.invalid:2222/shop.git
https://shop.invalid:8443/find?mail=ada@shop.invalid
https://git.invalid/shop/hooks/blob/«hash»/README.md
https://shop.invalid/find?key=colour&code=404
| User | Password | Notes |⏎|---|---|---|⏎| ada | in the safe | since 2031 |
| Key | Commit |⏎|---|---|⏎| SHOP-12 | «hash» |
密码在保险箱里。
API keys:⏎- Maps: in the vault⏎- Rotated in commit «hash»
Connect to db01 with TLS1.3 and psql16.
The account was opened with order 20310304.
The password field is hidden.
Reset your password at https://shop.invalid/reset2031.
The password is set by Terraform.
The API key is in `.env`, as `MAPS_KEY`.
The API key is sk-...a1b2.
The session token is valid for 3600 seconds.
Token usage was 12k on gpt-4o-mini-2024-07-18.
The key model is claude-3-5-sonnet-20241022.
The SSH key is ~/.ssh/id_ed25519.
The SSH key fingerprint is SHA256:«random».
The signing key is arn:aws:kms:eu-west-1:111122223333:key/«uuid».
The request that leaked the token was «uuid».
A token refresh failed for request «uuid».
The deploy key was added in «hash».
The password hashing code is in src/auth/pw2.py.
The password is on a sticky note.
My password is terrible.
The password for the NAS is with Ada.
The password is managed through Okta.
The password is eight characters long.
The user is ada2031 and the host is web01.
Key decision: use PostgreSQL16 for storage.
Key file: src/components/UserProfileV2Card.tsx
The secret ingredient is cardamom.
The lock file code path is 1024 lines.
密码是由管理员保管的，长度至少 12 位。
密码使用 AES256 加密。
""")


@pytest.mark.parametrize("template", SECRETS)
def test_the_whole_secret_is_removed_and_the_rest_is_kept(template):
    for seed in range(12):
        text = filled(template, seed)
        before, _, after = re.split("«(.+?)»", template)
        (secret,) = secrets_in(text)
        # A label such as `base64:` may go with it.
        assert len(before) - 7 <= secret.start <= len(before), text
        assert len(text) - len(after) <= secret.end <= len(text) - len(after) + 3, text


@pytest.mark.parametrize(("start", "newline"), [("\ufeff", "\r\n"), ("> ", "\n> "), ("+", "\n+")])
def test_they_are_found_in_a_windows_file_a_quote_and_a_diff(start, newline):
    texts = (start + filled(template, 0).replace("\n", newline) for template in SECRETS)
    assert [text for text in texts if not secrets_in(text)] == []


@pytest.mark.parametrize("gap", ["\t", " \\\n", " \\\r\n", " \\\n\t"])
def test_an_option_is_read_after_a_tab_or_on_a_continued_line(gap):
    assert redacted(f"mysql{gap}-pZr8wT3nvK5d") == f"mysql{gap}-p[redacted password]"


@pytest.mark.parametrize("template", HARMLESS)
def test_talk_of_secrets_passes(template):
    assert [secret for seed in range(3) for secret in secrets_in(filled(template, seed))] == []


@pytest.mark.parametrize("kind", PREFIXED)
def test_every_prefix_is_known_without_context(kind):
    for prefix in PREFIXED[kind][1].split():
        token = prefix + filled("«random»«random»«random»", prefix)
        for spelling in (token, token.replace("_", "\\_")):
            assert redacted(f"Try {spelling}, then.") == f"Try [redacted {kind}], then."


def test_redacting_twice_changes_nothing_more():
    chance = random.Random(1)
    for seed in range(300):
        pieces = [filled(template, seed) for template in chance.sample(SECRETS + HARMLESS, 4)]
        once = redacted(chance.choice([" ", "\n", ", ", ""]).join(pieces))
        assert redacted(once) == once
