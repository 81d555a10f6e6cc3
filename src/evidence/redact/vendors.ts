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

function finder(hint: RegExp, pattern: RegExp): Finder {
  const global = new RegExp(pattern, `${pattern.flags}dg`);
  return { hint, find: (text) => spansOf(global, text).filter(({ secret }) => holdsSecret('password', secret)) };
}

const ARGUMENT = String.raw`(?:"([^"\n]{1,256})"|'([^'\n]{1,256})'|([^\s"'\\-][^\s"'\\]*))`;
/** Between two arguments, in a shell line or a printed list. */
const GAP = String.raw`(?:["'], ?| +)`;

/** A short flag means a password only after certain programs. */
function flagOf(program: RegExp, flag: string, value = ARGUMENT): Finder {
  return finder(program, new RegExp(String.raw`(?:${program.source})\b[^\n|;&]{0,300}?[ "']${flag}${value}`));
}

const VALUE_FIRST =
  /["']value["']: ?["']((?:[^"'\\\n]|\\.){1,4096})["'],\s{0,80}["']name["']: ?["']([\w.-]{1,100})["']/dg;

/** Secrets known by their own shape, or by the program that they are given to. */
export const vendors: Finder[] = [
  finder(
    /akia|asia|abia|acca|gh[pousr]_|_pat_|gl(?:pat|dt|rt|ptt|cbt|oas|agent)-|glsa_|glc_|xox|xapp|k_live|k_test|whsec|aiza|ya29|gocspx|\bsk-|npm_|pypi-|hf_|hv[sbr]\.|sg\.|_v1_|shp|dapi|nrak|key-|atatt|sntry|lin_api|eyj/,
    new RegExp(`(?<![\\w-])(?:${TOKENS.map((token) => token.source).join('|')})`),
  ),
  finder(/token|kubeadm/, /(?<![\w.-])(?=[a-z]{0,5}\d|[a-z]{6}\.[a-z]{0,15}\d)[a-z\d]{6}\.[a-z\d]{16}(?![\w.-])/),
  finder(/bearer/, /\bbearer +(?=[\w.~+/-]{0,40}\d|[\w.~+/-]{24})([\w.~+/-]{8,}=*)/i),
  finder(
    /basic /,
    /\bBasic (?=[A-Za-z\d+/]{1,60}[A-Z\d][a-z]{0,9}[A-Z\d=])((?:[A-Za-z\d+/]{4}){2,256}(?:[A-Za-z\d+/]{2,3}==?)?)(?![\w=])/,
  ),
  finder(/auth/, /(?:"auth" ?: ?"|\b_auth ?= ?"?)((?=[\w+/]{0,60}[A-Z])[A-Za-z\d+/]{8,}=*)/),
  finder(/hook/, /hooks\.slack\.com\/(?:services|workflows|triggers)\/([\w/-]{16,})/),
  finder(
    /hook/,
    /\/api\/(?:v\d+\/)?webhooks\/\d+\/([\w-]{16,})|\/(?:webhookb2|webhook(?=\/[\w-]{36}@))\/([\w@/-]{30,})/,
  ),
  finder(/hook/, /\/(?:web)?hooks\/(?=[a-zA-Z]{0,25}\d)([A-Za-z\d]{24,})/),
  finder(/\/bot/, /\/bot(\d{6,12}:[\w-]{30,})/),
  finder(/sig=|key=|code=/, /[?&;]sig=([\w%+/=-]{8,})|[?&](?:key|code)=(?=[\w-]{0,40}\d)([\w%=-]{20,})/),
  finder(
    /identified |password '/,
    /\b(?:identified (?:with \w{1,40} )?by|(?:with|encrypted|login) password) '([^'\n]{1,256})'/i,
  ),
  finder(/login /, /\blogin \S{1,100}\s{1,20}password (\S+)/),
  flagOf(/mysql(?:dump|admin)?|mariadb(?:-dump|-admin)?/, '-p'),
  flagOf(/(?:redis|valkey|keydb)-cli/, `-a${GAP}`),
  flagOf(/sshpass|mongo(?:sh|dump|restore)|(?:docker|podman|registry) login/, `-p${GAP}`),
  flagOf(/sqlcmd/, `-P${GAP}`),
  flagOf(/ldap(?:search|add|modify)/, `-w${GAP}`),
  flagOf(/curl/, `(?:-u|--user|--proxy-user)(?:${GAP}|=)?["']?[^\\s:"']{0,100}:`, String.raw`([^\s"'\\]+)`),
  {
    hint: /value["'\\]/,
    find: (text) =>
      Array.from(text.matchAll(VALUE_FIRST)).flatMap(({ 1: value = '', 2: name = '', indices }) => {
        const [secrecy, at] = [secrecyOf(name), indices?.[1]];
        return secrecy && at && holdsSecret(secrecy, value) ? [spanOf(text, ...at)] : [];
      }),
  },
];
