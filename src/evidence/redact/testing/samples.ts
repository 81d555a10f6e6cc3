/** Fake secrets are put together here at run time, so that scanners do not take them for real ones. */
export function filler(length, alphabet = 'aB3dE5gH7jK9mN2pQ4sT6vW8yZ') {
  return alphabet.repeat(Math.ceil(length / alphabet.length)).slice(0, length);
}

export function pem(label = 'RSA PRIVATE') {
  const body = [filler(64), filler(64, 'Zy8Wv6Ts4Qp2'), 'Qw1+Er=='];
  return [`-----BEGIN ${label} KEY-----`, ...body, `-----END ${label} KEY-----`];
}

/** Each § stands for a secret, and nothing else may change. */
export const TEMPLATES = `
password=§
level=info db_password=§ user=app
export API_KEY="§"
PGPASSWORD=§ psql -h db
spring.datasource.password = §
  password: § # rotate me
clientSecret: '§'
login failed, password: §
got token: § from the cache
{"user":"app","password":"§","port":5432}
{"apiKeys":["§"],"password":["§"]}
{'secret_key': '§', 'debug': True}
{:password=>"§", "token"=>"§"}
map[password:§ user:app]
{User:app Password:§}
map[Accept:[*/*] Authorization:[Bearer §]]
EnvVar{Name:DB_PASSWORD,Value:§,ValueFrom:nil,}
[{"name":"DB_PASSWORD","value":"§"},{"name":"MODE","value":"fast"}]
{"value":"§","name":"DB_PASSWORD"}
<password>§</password>
<property name="db.password" value="§"/>
<entry key="db.password">§</entry>
<name>db.password</name><value>§</value>
postgres://app:§@db:5432/shop?sslmode=require
redis://:§@cache:6379/0
mongodb://app:§@a:27017,b:27017/shop
app:§@tcp(db:3306)/shop
jdbc:mysql://db:3306/shop?user=app&password=§&ssl=true
jdbc:oracle:thin:app/§@db:1521/shop
host=db user=app password=§ dbname=shop
Server=db;User Id=app;Pwd=§;Encrypt=true
AccountName=shop;AccountKey=§;EndpointSuffix=core.windows.net
GET /v1/items?access_token=§&page=2 HTTP/1.1
https://shop.blob.example/c?sv=2024&sig=§
Authorization: Bearer §
curl -H "Authorization: Basic §" https://api.example
X-Api-Key: §
Cookie: §
app --password § --port 80
app --db-password=§ --port=80
["app","--token","§"]
java -Djavax.net.ssl.keyStorePassword=§ -jar app.jar
mysql -h db -u root -p§ shop
redis-cli -h cache -a § ping
redis-server --requirepass §
requirepass §
curl -s -u admin:§ https://api.example
machine git.example login app password §
CREATE USER app WITH PASSWORD '§';
{"auths":{"registry.example":{"auth":"§"}}}
SECRET_KEY_BASE=§
aws_secret_access_key = §
https://hooks.slack.com/services/§
https://discord.com/api/webhooks/123/§`
  .trim()
  .split('\n')
  .concat(
    'password: |\n  §\nuser: app',
    'password:\n  §\nuser: app',
    '- name: DB_PASSWORD\n  value: §\n- name: MODE\n  value: fast',
    '{\n  "password":\n    "§"\n}',
    'args:\n- --password\n- §\n- --verbose',
    '[db]\r\npassword=§\r\nuser=app',
  );

export const TOKENS = [
  ['AK', `IA${filler(16, 'ABCD2345')}`],
  ['gh', `p_${filler(36)}`],
  ['github', `_pat_${filler(60)}`],
  ['gl', `pat-${filler(20)}`],
  ['xo', `xb-1234-${filler(24)}`],
  ['sk', `_live_${filler(24)}`],
  ['AI', `za${filler(35)}`],
  ['sk', `-ant-api03-${filler(80)}`],
  ['sk', `-${filler(48)}`],
  ['np', `m_${filler(36)}`],
  ['hv', `s.${filler(40)}`],
  ['S', `G.${filler(22)}.${filler(43)}`],
  ['ey', `J${filler(20)}.eyJ${filler(30)}.${filler(43)}`],
  ['abc123', '.0123456789abcdef'],
  [Buffer.from(pem().join('\n')).toString('base64')],
  [Buffer.from(`x${pem('PRIVATE').join('\n')}`).toString('base64')],
].map((parts) => parts.join(''));

export const READABLE = `
registry.example:5000/shop/token-service:1.4@sha256:${filler(64, '0a1b2c')}
docker-pullable://nginx:1.27@sha256:${filler(64, '0a1b2c')}
commit ${filler(40, '9f8e7d')} uid 3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b
pod auth-token-7d9f8b6c5d-x2x4z: Back-off restarting failed container
checksum/secret: ${filler(64, '0a1b2c')}
app=token-service,tier in (auth)
secretName: db-credentials
existingSecret: db-credentials
imagePullSecrets: [regcred]
secret "db" not found
couldn't find key password in Secret ns/db
MountVolume.SetUp failed for volume "x" : secret "x" not found
MountVolume.SetUp failed for volume "db-secret" : secret "db-secret" not found
MountVolume.SetUp failed for volume "token" : references non-existent secret key: tls.crt
failed to sync secret cache: timed out waiting for the condition
failed to get secret: shop/db-credentials
topologyKey: kubernetes.io/hostname
automountServiceAccountToken: false
PASSWORD_FILE=/run/x
GOOGLE_APPLICATION_CREDENTIALS=/var/secrets/key.json
open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory
TOKEN_URL=https://login.example/token
TOKEN_TTL=300 max_tokens=100
PWD=/app
DB_PASSWORD=$(DB_PASSWORD) --token=$TOKEN
postgres://app:$(DB_PASSWORD)@db:5432/shop
password: {{ .Values.password }}
password= user=app
{"password":"","token":null}
msg="bad token:" id="7"
password authentication failed for user "app"
Access denied for user 'app'@'10.0.0.4' (using password: YES)
invalid token: expired
KeyError: 'DB_PASSWORD'
API_KEY is not set
the --password flag is required
failed to fetch oauth token: unexpected status: 401
failed to fetch anonymous token: Get "https://auth.example/token?scope=pull": EOF
failed to refresh token: oauth2: cannot fetch
DB_PASSWORD: parameter not set
sh: 1: DB_PASSWORD: parameter not set
no basic auth credentials
pull access denied: authorization failed: no basic auth credentials
server message: insufficient_scope: authorization failed
missing bearer token
Unexpected token: '<'
http://api:8080/users/a@b.example
ssh://git@git.example:22/shop.git
mysql -h db -P 3306 -p shop
DB_PASSWORD:  <set to the key 'password' in secret 'db'>  Optional: false
Back-off pulling image "shop/auth-token:v2.1"
dial tcp auth-token:8080: connection refused
    password = os.environ["DB_PASSWORD"]
if (password === given) {
secret=shop/db-creds reconciled
proxy_pass http://api:8080;
--- PASS: TestLogin (0.01s)`
  .trim()
  .split('\n')
  .concat(
    'password=${DB_PASSWORD}',
    'Authorization: Bearer ${TOKEN}',
    ': ${API_KEY:?must be set}',
    'secret:\n  secretName: db',
  );
