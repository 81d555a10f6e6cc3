import type { GitAnswer, GitFile } from '../../domain/git.ts';
import type { Redactor } from './redactor.ts';

/** Files whose every value may be a secret, whatever it is called. */
const SECRET_FILES = [
  /(^|[/.])env(rc)?(\.(?!(ya?ml|[jt]s|go|py|rb)$)[^/]*)?$/i,
  /\.(pem|key|p8|p12|pfx|jks|keystore|tfvars|tfstate|kubeconfig)(\.(json|backup|bak))?$/i,
  /(^|\/)(id_(rsa|dsa|ecdsa|ed25519)|kubeconfig|\.?(npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials|dockerconfigjson))$/i,
  /(^|[/._-])(secrets?|credentials?|passwords?|tokens?)(\.(ya?ml|json|txt|toml|ini|properties|conf))?$/i,
  /(^|\/)\.?secrets?\//i,
];

export function isSecretFile(path: string): boolean {
  return SECRET_FILES.some((pattern) => pattern.test(path));
}

/** Kustomize makes a Secret of `secretGenerator`'s literals. The block is all that is indented or listed below it. */
const GENERATOR = /^secretGenerator:.*(?:\n(?:[ \t#-].*)?)*/gm;

function withoutLiterals(text: string): string {
  return text.replace(GENERATOR, (block) => {
    let column = -1;
    return block.replace(/^.*\S.*$/gm, (line) => {
      const indent = line.search(/\S/);
      const isItem = indent === column && line[indent] === '-';
      if (column >= 0 && (indent > column || isItem))
        return line.replace(/^(\s*(?:- ["']?[\w.-]+=)?).*/, '$1[withheld]');
      column = line.search(/\bliterals:/);
      return line.replace(/\bliterals:\s*\S.*/, 'literals: [withheld]');
    });
  });
}

function redactFile({ path, text, before, withheld }: GitFile, redactor: Redactor): GitFile {
  // Even a file that is withheld teaches the redactor its secrets.
  const [old, current] = [before, text].map((each) => each && redactor.text(withoutLiterals(each)));
  if (isSecretFile(path)) return { path, withheld: 'such files hold secrets' };
  return { path, text: current, before: old, withheld };
}

export function redactGit({ files, ...rest }: GitAnswer, redactor: Redactor): GitAnswer {
  const once = files.map((file) => redactFile(file, redactor));
  return { ...redactor.value(rest), files: once.map((file) => redactFile(file, redactor)) };
}
