import { LookoutError } from '../../domain/errors.ts';
import { isFields } from '../../domain/json.ts';

const saveObjects = 'Save the objects with "kubectl get all,events -n NAMESPACE -o json".';

function mistake(message: string, hint = saveObjects): LookoutError {
  return new LookoutError('input', { message, hint });
}

/** Recognises, before parsing, the things that people pass instead of JSON or YAML. */
export function wrongFormat(text: string, label: string): LookoutError | undefined {
  const head = text.slice(0, 4096);
  if (!/\S/.test(text)) return mistake(`${label} is empty.`);
  if (head.slice(0, 64).includes('\0') || head.startsWith('ustar', 257)) {
    return mistake(`${label} is not text.`, 'If it is an archive, unpack it and give --from the folder.');
  }
  if (/^(==== START|apiVersion:|\s*[[{])/.test(head)) return undefined;
  if (/^(NAMESPACE|NAME|LAST SEEN)(\s{2,}|\t)[A-Z]/m.test(head)) {
    return mistake(
      `${label} is a kubectl table, which leaves out most of each object.`,
      'Add "-o json" to the command.',
    );
  }
  if (/^Name:\s+\S/m.test(head) && /^(Namespace|Labels):\s/m.test(head)) {
    return mistake(`${label} is "kubectl describe" output, which Lookout does not read.`);
  }
  return undefined;
}

/** Says what a well-formed file is, when it gave no object. */
export function noObjects(text: string, documents: unknown[], label: string): LookoutError {
  const fields = documents.flat().filter(isFields);
  if (fields.some(({ alerts, labels }) => Array.isArray(alerts) || (isFields(labels) && labels.alertname))) {
    return mistake(`${label} holds alerts, not Kubernetes objects.`, 'Give a webhook body to --alert instead.');
  }
  if (fields.some(({ kind, clusters }) => kind === 'Config' && clusters)) {
    return mistake(`${label} is a kubeconfig, not Kubernetes objects.`, 'Give it to --kubeconfig instead.');
  }
  const items = fields.flatMap(({ items }) => (Array.isArray(items) ? items.filter(isFields) : []));
  if ([...fields, ...items].some(({ kind }) => kind === 'Secret' || kind === 'SecretList')) {
    return mistake(`${label} holds only Secrets, which Lookout never reads.`);
  }
  if (/^(Error from server|error: |The connection to the server|Unable to connect)/m.test(text)) {
    return mistake(
      `${label} holds an error from kubectl and no Kubernetes objects.`,
      'Run the command again to see it.',
    );
  }
  const emptyList = items.length === 0 && fields.some(({ kind }) => String(kind).endsWith('List'));
  if (emptyList || /^No resources found/m.test(text)) {
    return mistake(`${label} holds no Kubernetes objects: kubectl found none.`, 'Check its namespace (-n), or use -A.');
  }
  return mistake(`${label} holds no Kubernetes objects.`);
}

export function notAnObject(label: string, misfit: string, document: number | undefined): LookoutError {
  return mistake(
    `${label} holds ${misfit}${document ? `, in document ${document}` : ''}.`,
    'Fix it there, or remove it.',
  );
}

/** A chart's template fails in many ways, and the remedy for all is to render it. */
export function blameTemplate(error: unknown, text: string, label: string): unknown {
  if (!(error instanceof LookoutError) || !/\{\{(-? *include "|[^{}\n]{0,200}\.(Values|Release|Chart)\.)/.test(text))
    return error;
  return mistake(`${label} is a Helm template, not a manifest.`, 'Pipe "helm template CHART" to "--from -".');
}

export function onlyKustomization(label: string): LookoutError {
  return mistake(
    `${label} is a kustomization, not Kubernetes objects.`,
    'Pipe "kustomize build FOLDER" to "--from -".',
  );
}

export function emptyFolder(label: string): LookoutError {
  return mistake(`${label} holds no .json or .yaml file with Kubernetes objects.`);
}
