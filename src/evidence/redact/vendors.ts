import { holdsSecret, secrecyOf } from './names.ts';
import { type Finder, spanOf, spansOf } from './spans.ts';

/** Each starts at the beginning of a word, so no run of characters is scanned twice. */
const TOKENS = [
  /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}\b/,
  /gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{30,}/,
  /gl(?:pat|dt|rt|ptt|cbt|oas|agent)-[\w-]{20,}(?:\.\w{2}\.\w{9})?|gl(?:sa|c)_[\w+/=]{30,}/,
  /(?:xox[abeprs]|xapp)-\d[\w-]{10,}/,
  /[sr]k_(?:live|test)_\w{16,}|whsec_[\w+/=]{24,}/,
  /AIza[\w-]{35,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/,
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{30,}|sk-[A-Za-z\d]{32,}/,
  /npm_[A-Za-z\d]{36,}|pypi-AgE[\w-]{40,}|hf_[A-Za-z\d]{30,}|dckr_pat_[\w-]{20,}/,
  /hv[sbr]\.[\w-]{24,}/,
  /SG\.[\w-]{16,}\.[\w-]{16,}/,
  /do[por]_v1_[a-f\d]{64}|shp(?:at|ss|ca)_[a-f\d]{32}|dapi[a-f\d]{32}|NRAK-[A-Z\d]{27}/,
  /tskey-[\w-]{20,}|ATATT[\w=-]{40,}|sntry[su]_[\w+/=]{40,}|lin_api_\w{30,}|AGE-SECRET-KEY-1[A-Z\d]{50,}/,
  /eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*(?:\.[\w-]+\.[\w-]+)?/,
  /eyJhdXRocyI6[\w+/=]{16,}/,
];

function finder(hints: string, pattern: RegExp): Finder {
  const global = new RegExp(pattern, `${pattern.flags}dg`);
  return {
    hints: hints.split(/\s+/),
    find: (text) => spansOf(global, text).filter(({ secret }) => holdsSecret('password', secret)),
  };
}

const ARGUMENT = String.raw`(?:"([^"\n]{1,256})"|'([^'\n]{1,256})'|([^\s"'\\-][^\s"'\\]*))`;
/** Between two arguments, in a shell line or a printed list. */
const GAP = `(?:["'], ?| +)`;

/** A short flag means a password only after certain programs. */
function flagOf(programs: string, flag: string, value = ARGUMENT): Finder {
  return finder(
    programs,
    new RegExp(String.raw`(?:${programs.replaceAll(' ', '|')})\b[^\n|;&]{0,300}?[ "']${flag}${value}`),
  );
}

const VALUE_FIRST =
  /["']value["']: ?["']((?:[^"'\\\n]|\\.){1,4096})["'],\s{0,80}["']name["']: ?["']([\w.-]{1,100})["']/dg;

/** Secrets known by their own shape, or by the program that they are given to. */
export const vendors: Finder[] = [
  finder(
    `akia asia abia acca ghp_ gho_ ghu_ ghs_ ghr_ _pat_ glpat gldt glrt glptt glcbt gloas glagent glsa_ glc_ xox xapp k_live
    k_test whsec aiza ya29 gocspx sk- npm_ pypi- hf_ hvs. hvb. hvr. sg. _v1_ shpat shpss shpca dapi nrak key- atatt sntry
    lin_api eyj`,
    new RegExp(`(?<![\\w-])(?:${TOKENS.map((token) => token.source).join('|')})`),
  ),
  finder('token kubeadm', /(?<![\w.-])(?=[a-z]{0,5}\d|[a-z]{6}\.[a-z]{0,15}\d)[a-z\d]{6}\.[a-z\d]{16}(?![\w.-])/),
  finder('bearer', /\bbearer +(?=[\w.~+/-]{0,40}\d|[\w.~+/-]{24})([\w.~+/-]{8,}=*)/i),
  finder(
    'basic',
    /\bBasic (?=[A-Za-z\d+/]{1,60}[A-Z\d][a-z]{0,9}[A-Z\d=])((?:[A-Za-z\d+/]{4}){2,256}(?:[A-Za-z\d+/]{2,3}==?)?)(?![\w=])/,
  ),
  finder('auth', /(?:"auth" ?: ?"|\b_auth ?= ?"?)((?=[\w+/]{0,60}[A-Z])[A-Za-z\d+/]{8,}=*)/),
  finder('hook', /hooks\.slack\.com\/(?:services|workflows|triggers)\/([\w/-]{16,})/),
  finder(
    'hook',
    /\/api\/(?:v\d+\/)?webhooks\/\d+\/([\w-]{16,})|\/(?:webhookb2|webhook(?=\/[\w-]{36}@))\/([\w@/-]{30,})/,
  ),
  finder('hook', /\/(?:web)?hooks\/(?=[a-zA-Z]{0,25}\d)([A-Za-z\d]{24,})/),
  finder('/bot %2fbot', /\/bot(\d{6,12}:[\w-]{30,})/),
  finder(
    'sig= sig%3d sig%253d key code= code%3d',
    /[?&;]sig=([\w%+/=-]{8,})|[?&](?:key|code)=(?=[\w-]{0,40}\d)([\w%=-]{20,})/,
  ),
  finder(
    'identified password',
    /\b(?:identified (?:with \w{1,40} )?by|(?:with|encrypted|login) password) '([^'\n]{1,256})'/i,
  ),
  finder('password', /\blogin \S{1,100}\s{1,20}password ([^\s"\\]+)/),
  flagOf('mysql mysqldump mysqladmin mariadb', '-p'),
  flagOf('redis-cli valkey-cli keydb-cli', `-a${GAP}`),
  flagOf('sshpass mongosh mongodump mongorestore', `-p${GAP}`),
  finder('login', new RegExp(String.raw`(?:docker|podman|registry) login\b[^\n|;&]{0,300}? -p +${ARGUMENT}`)),
  flagOf('sqlcmd', `-P${GAP}`),
  flagOf('ldapsearch ldapadd ldapmodify', `-w${GAP}`),
  flagOf('curl', `(?:-u|--user|--proxy-user)(?:${GAP}|=)?["']?[^\\s:"']{0,100}:`, String.raw`([^\s"'\\]+)`),
  {
    hints: ['value"', "value'", 'value\\', 'value%'],
    find: (text) =>
      Array.from(text.matchAll(VALUE_FIRST)).flatMap(({ 1: value = '', 2: name = '', indices }) => {
        const [secrecy, at] = [secrecyOf(name), indices?.[1]];
        return secrecy && at && holdsSecret(secrecy, value) ? [spanOf(text, ...at)] : [];
      }),
  },
];
