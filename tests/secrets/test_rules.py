"""Each shape is tried with several values. `§` stands for the secret."""

import pytest

from woodshed.core.redaction import MARK, redact

RANDOM = "Zq7xK2mPw9Lr4Tn8Vb3Yc6Hd1Jf5Gs0A"
KEYS = (RANDOM, "9f3c1ab07e5d42c8b6a1f09e7d3c5b82", "k3x9vq2m7wz4j8rb5ntd6hy1")
PASSWORDS = ("Summer2024!", "tr0ub4dor", "Xy7&kLm#92qq", "BlueHeron77", RANDOM)

PASSWORD_PLACES = r"""
DB_PASSWORD=§
export SMTP_PW="§"
PGPASSWORD=§ psql -h db
      - MYSQL_ROOT_PASSWORD=§
DB_PASSWORD_REPLICA=§
DB_PASS=${DB_PASS:-§}
spring.datasource.password=§
  password: §
password = §
password: str = "§"
const dbPassword = '§';
{"user": "app", "password": "§"}
{\"password\": \"§\"}
'password' => '§',
define('DB_PASSWORD', '§');
os.environ.get("DB_PASSWORD", "§")
process.env.DB_PASSWORD || '§'
source.setPassword("§");
requests.get(url, auth=("ada", "§"))
smtp.login("ada@example.com", "§")
await page.fill('#password', '§')
<password>§</password>
<add key="SmtpPassword" value="§" />
- name: DB_PASSWORD⏎  value: §
{"name": "DB_PASSWORD", "value": "§"}
ParameterKey=DBPassword,ParameterValue=§
variable "db_password" {⏎  default = "§"⏎}
kind: Secret⏎stringData:⏎  anything: §
Server=db;User Id=sa;Password=§;Encrypt=true
Driver={ODBC};UID=sa;PWD=§;
host=db user=app password=§ dbname=shop
postgres://app:§@db.example.com:5432/shop
redis://:§@cache:6379/0
app:§@tcp(db:3306)/shop
db.example.com:5432:shop:app:§
machine example.com login ada password §
requirepass §
ENV ADMIN_PASSWORD §
| password | § |
**Password:** `§`
mysql -u root -p§ shop
mysqldump -h db \⏎  -p'§' shop
sqlcmd -S db -U sa -P § -i seed.sql
mongosh -u app -p § shop
sshpass -p '§' ssh ada@host
redis-cli -h cache -a § ping
ldapsearch -x -D cn=admin -w § -b dc=example
docker login -u ada -p § registry.example.com
az login --service-principal -u app -p § --tenant shop
echo '§' | docker login -u ada --password-stdin
echo § | sudo -S apt update
echo 'root:§' | chpasswd
gh secret set DEPLOY --body §
curl -su ada:§ https://example.com
smbclient //host/share -U ada%§
./manage createuser --password § ada
./manage createuser --password=§ ada
keytool -list -storepass § -keystore app.jks
openssl pkcs12 -export -passout pass:§
htpasswd -bc .htpasswd ada §
unzip -P § data.zip
rabbitmqctl add_user app §
sqlplus scott/§@orcl
kubectl create secret generic db --from-literal=password=§
ConvertTo-SecureString "§" -AsPlainText
ALTER USER app WITH PASSWORD '§';
CREATE USER app IDENTIFIED BY '§';
CREATE LOGIN app WITH PASSWORD = '§';
The password for staging is §, try again
I changed the root password to §
use § as the password
log in with admin / §
creds: ada / §
pw is §
the wifi pass §
sign in to the shop with ada@example.com / §
decrypt it with "§"
here is the password:⏎§
"""
KEY_PLACES = r"""
DD_API_KEY=§
STRIPE_KEY=§
GITHUB_TOKEN_CI=§
apiKey: "§",
  token: §
client-key-data: §
//packages.example.com/:_authToken=§
aws configure set aws_secret_access_key §
ngrok config add-authtoken §
curl -H 'Authorization: Bearer §' https://example.com
curl -H "X-Api-Key: §" https://example.com
curl -H 'Ocp-Apim-Subscription-Key: §' https://example.com
{"Authorization": "Token §"}
Set-Cookie: id=§; Path=/
curl -b 'sessionid=§' https://example.com
https://example.com/v1?q=shop&api_key=§&page=2
https://example.com/blob?sv=2&sig=§
https://§@o1.ingest.example.com/42
AccountName=shop;AccountKey=§;EndpointSuffix=example.net
vault login §
deploy --token §
gh auth login --with-token <<< §
https://hooks.slack.com/services/T01/B01/§
here is my key §
the 2FA seed is §
Client("account", "§")
https://example.com/v1?appid=§
the token for the staging API is §
"""
HARMLESS = r"""
git checkout 4b825dc642cb6eb9a060e54bf8d69288fbee4904
request 3f2b8c1e-7a4d-4e9b-b1c6-5d8e2f0a9c37 timed out
Session: 3f2b8c1e-7a4d-4e9b-b1c6-5d8e2f0a9c37
toolu_01Zq7xK2mPw9Lr4Tn8Vb3Yc6
"integrity": "sha512-Zq7xK2mPw9Lr4Tn8Vb3Yc6Hd1Jf5Gs0AZq7xK2mPw9Lr4Tn8Vb3Yc6Hd1Jf5Gs0A=="
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIZq7xK2mPw9Lr4Tn8Vb3Yc6Hd1Jf5Gs0A ada@host
ls /var/folders/zq/7xK2mPw9Lr4Tn8Vb3Yc6Hd1Jf5Gs0A/T
go test -run TestParseHTTP2Frame_WithUTF8Base64Payload ./...
git push origin dependabot/npm_and_yarn/web/vite-5.0.5
pip install scikit-learn-extra-long-package-name
max_tokens=100 token_count=5
token = next_token
error: token: expired
password: str
password: hashedPassword,
password = os.environ['DB_PASSWORD']
connect(password=password, token=self.token)
DB_PASSWORD=$DB_PASSWORD make test
DB_PASSWORD= make test
password: ${{ secrets.DB_PASSWORD }}
API_KEY=<your key>
PASSWORD_FILE=/run/secrets/db
PWD=/home/ada/shop
"password": "Password is required"
The password is required
the password is hashed with argon2id
3 passed; PASS: TestA
grep -iv "password=\|token=\|secret=" log
docker run -u 1000 -p 8080:80 nginx
mkdir -p build/output2
mysql -u root -p shop
sshpass -e ssh -p 2222 host
cache key: linux-4b825dc642cb6eb9a060e54bf8d69288fbee4904.tar
git clone ssh://git@example.com:22/team/shop.git
http://localhost:3000/@ada/posts
"""


def lines(text):
    return [line.replace("⏎", "\n") for line in text.strip("\n").split("\n")]


@pytest.mark.parametrize(
    ("places", "values"),
    [(PASSWORD_PLACES, PASSWORDS), (KEY_PLACES, KEYS)],
    ids=["passwords", "keys"],
)
def test_a_secret_is_known_by_its_place(places, values):
    texts = [(place.replace("§", value), value) for place in lines(places) for value in values]
    kept = [redact(text) for text, value in texts if value[-5:] in redact(text, guess=False)]
    assert kept == []


def test_what_is_no_secret_stays():
    assert [redact(text) for text in lines(HARMLESS)] == lines(HARMLESS)


def test_redacting_again_changes_nothing():
    once = [redact(place.replace("§", RANDOM)) for place in lines(PASSWORD_PLACES + KEY_PLACES[1:])]
    assert [redact(text) for text in once] == once


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"try {RANDOM} instead", "try § instead"),
        ("the database password is correcthorse", "the database password is §"),
        ('passphrase = "correct horse battery staple"', 'passphrase = "§"'),
        ("POSTGRES_PASSWORD=postgres psql -U postgres", "POSTGRES_PASSWORD=§ psql -U postgres"),
        ("postgres://app:p@ss/w0rd@db/shop", "postgres://app:§@db/shop"),
        ("Server=db;Password=Summer2024!;Encrypt=true", "Server=db;Password=§;Encrypt=true"),
        ("PW=Summer2024!; ./seed Summer2024!", "PW=§; ./seed §"),
    ],
)
def test_only_the_secret_goes(text, left):
    assert redact(text) == left.replace("§", MARK)
