/**
 * What a name says about its value.
 * - `password`: a secret, even when it is a plain word or a number.
 * - `token`: a secret too, but the name also occurs in prose, as in "invalid token: expired".
 * - `header`: a secret after its scheme word. `cookie`: a secret to the end of the line.
 * - `maybe`: a secret only when it looks random.
 */
export type Secrecy = 'password' | 'token' | 'header' | 'cookie' | 'maybe';

/** Every secret name holds one of these. */
export const NAME_HINTS =
  'pass pwd _pw .pw -pw bindpw rootpw secret token key cred auth cookie salt pepper jwt session signature'.split(' ');
export const NAME_HINT = new RegExp(NAME_HINTS.join('|').replace('.', '\\.'), 'i');

function anyOf(words: string): RegExp {
  return new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})$`);
}

const PASSWORD =
  anyOf(String.raw`\w*passw(?:or)?ds? \w*passphrase (?:db|pg|user|admin|root|require|store|key|ssh|smtp|bind)?pass
  (?:db|pg|sql|bind|root|admin|user)?pwd (?:bind|root)?pw masterauth`);
const TOKEN = anyOf(String.raw`\w*secret \w*token (?:api|access|secret|private|account|app|auth|license|master)key
  credentials? creds dockerconfigjson`);
const MAYBE = anyOf('keys? tokens secrets auth salt pepper jwt j?session sessionid signature');
const SECRET_KEY = anyOf(`api access secret private priv account app application auth license licence master encryption
  encrypt signing sign hmac session client admin shared subscription routing integration service write unseal fernet
  aes jwt cookie crypto ssh deploy preshared`);
const PUBLIC_KEY = anyOf(`public pub topology label partition cache primary foreign sort idempotency routing object
  group dedup row hash lock message password username user`);
/** After the secret word, these say that the value describes or locates the secret. */
const ABOUT =
  anyOf(`files? filename paths? dir directory url uri endpoint host port address addr server names? namespace
  refs? id ids arn ttl timeout expiry expires? expiration lifetime duration seconds ms minutes hours days age interval
  period length len size min max count limit type kind mode method policy format algorithm alg encoder encryption
  enabled? disabled? required header field param prefix suffix env var variable source provider store backend location
  audience issuer scopes? version checksum sha digest user username email command cmd stdin from selector mount volume
  at time error status reset authentication regex pattern template rotation class used usage total`);
/** Before the secret word, these say that the value is a name, a flag, a hash or a cursor. */
const NOT_SECRET = anyOf(`existing pull checksum automount use enable disable allow require skip has is max min num
  page next continue continuation cancellation cancel eos bos pad`);
const NAMES_A_SECRET = anyOf('tls ssl ca cert certificate external sealed');

function classify(name: string): Secrecy | undefined {
  if (/^(?:checksum|hash)\/|^(?:OLD)?PWD$|^(?:proxy|fastcgi|uwsgi|grpc|scgi)_pass$|^PASS$/.test(name)) return undefined;
  const words = name
    .slice(name.lastIndexOf('/') + 1)
    .replace(/^-D/, '')
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  const at = words.findLastIndex((word) => kindOf(word) !== undefined);
  const [word = '', before = '', after] = [words[at], words[at - 1], words.slice(at + 1)];
  if (at < 0 || after.some((next) => ABOUT.test(next) && !(word === 'secret' && next === 'id'))) return undefined;
  if (NOT_SECRET.test(before) || /^(?:existing|automount)$/.test(words[0] ?? '')) return undefined;
  if (word === 'secret' && NAMES_A_SECRET.test(before)) return undefined;
  if (word === 'key' && (at === 0 || PUBLIC_KEY.test(before)) && before !== 'routing') return undefined;
  const isSecretKey = word === 'key' && SECRET_KEY.test(before) && before !== 'routing';
  const isLogin = word === 'auth' && /^(?:basic|redis|rediscli|http)$/.test(before);
  const kind = isSecretKey || isLogin ? 'token' : kindOf(word);
  if (kind === 'password' && word.length > 4) return kind;
  return after.every((next) => /^(?:base|data|value|b|string|json|prod|old|new)$/.test(next)) ? kind : 'maybe';
}

function kindOf(word: string): Secrecy | undefined {
  if (PASSWORD.test(word)) return 'password';
  if (TOKEN.test(word)) return 'token';
  if (word === 'authorization') return 'header';
  if (word === 'cookie') return 'cookie';
  return MAYBE.test(word) ? 'maybe' : undefined;
}

const classified = new Map<string, Secrecy | 'public'>();

/** Judges the name of a variable, flag, header or field, in any letter case and word style. */
export function secrecyOf(name: string): Secrecy | undefined {
  if (name.length > 253) return undefined;
  let known = classified.get(name);
  if (!known) {
    known = (NAME_HINT.test(name) && classify(name)) || 'public';
    if (classified.size >= 10_000) classified.clear();
    classified.set(name, known);
  }
  return known === 'public' ? undefined : known;
}

const REFERENCE =
  /^(?:\$\([^()]{1,200}\)|\$\{[^{}]{1,200}\}|\$[A-Z_][A-Z\d_]*|\$[a-z_]+|\$?\{\{.{0,200}\}\}|<[\w' .-]{1,200}>|%[sv]|%\(\w+\)s|\$__\w+\{[^{}]{1,200}\})$/;
const NO_VALUE =
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|~|[|>][+\d-]{0,2}|\*+|\[?(?:redacted|filtered|hidden)\]?|[\s,:}\]]*)$/i;
const LOCATION =
  /^(?:(?:\.{1,2}|~)?(?:\/[a-z\d_.-]+){2,20}\/?|\/(?:etc|run|var|opt|mnt|home|app|tmp|vault|secrets?)\/[\w./-]*|\.\/[\w.-]+|(?:file|vault|arn:aws|classpath):\S+)$/;

/** Whether a value under a secret name is the secret itself, and not empty, a switch, a reference or a path. */
export function holdsSecret(secrecy: Secrecy, value: string): boolean {
  if (NO_VALUE.test(value) || REFERENCE.test(value) || LOCATION.test(value)) return false;
  // The URL and PEM rules hide the secret part and keep the rest.
  if (
    /^(?:[a-z][a-z\d+.:-]{1,30}:\/\/\S+$|-----BEGIN )/.test(value) &&
    !/^-----BEGIN (?![A-Z\d ]*PRIVATE)/.test(value)
  ) {
    return false;
  }
  if (secrecy === 'maybe') return looksRandom(value);
  if (secrecy === 'token' && /^\W{1,3}$/.test(value)) return false;
  return secrecy === 'password' || !/^\d{1,5}$/.test(value);
}

/** Whether a value looks generated rather than chosen as a name. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || !/^[\w+/=.~-]+$/.test(value)) return false;
  if (/^[a-z\d]+$/.test(value)) return /\d/.test(value) && /[a-z]/.test(value);
  return /[A-Z]/.test(value) && /[a-z]/.test(value) && /[\d=+]/.test(value);
}

/** Whether a field such as `secret` or `secretKey` holds the name of a Secret or of one of its keys. */
export function namesSecret(name: string, value: string): boolean {
  return (
    (/secret$/i.test(name) || (/secretkey$/i.test(name) && /pass|token|key|user|ur[il]|\./.test(value))) &&
    !/client|jwt|api|shared|signing|session|app[_-]?secret/i.test(name) &&
    value.length <= 253 &&
    /^[a-z][a-z]*\d{0,2}(?:[-./](?:[a-z]+\d{0,2}|[a-z\d]{1,5}))*$/.test(value)
  );
}

/** The length of the scheme word that starts an authorization header's value, with its spaces. */
export function schemeLength(value: string): number {
  return (
    /^(?:bearer|basic|token|digest|negotiate|ntlm|api-?key|oauth|bot|splunk|aws4-hmac-sha256) +/i.exec(value)?.[0]
      .length ?? 0
  );
}
