import type { PodSpec } from '../../domain/objects.ts';
import { containerSpecs } from './containers.ts';

/** One use of a ConfigMap or Secret by a pod. */
export interface ConfigReference {
  kind: 'ConfigMap' | 'Secret';
  name: string;
  key?: string;
  optional: boolean;
  /** "env DB_URL of container api", "volume config" */
  use: string;
}

interface Source {
  name?: string;
  key?: string;
  optional?: boolean;
  items?: { key?: string }[];
}

function references(kind: ConfigReference['kind'], source: Source | undefined, use: string): ConfigReference[] {
  if (!source?.name) return [];
  const keys = source.items?.length ? source.items.map(({ key }) => key) : [source.key];
  return keys.map((key) => ({ kind, name: source.name ?? '', key, optional: source.optional === true, use }));
}

export function configReferences(spec: PodSpec | undefined): ConfigReference[] {
  const inContainers = containerSpecs(spec).flatMap(({ name, env = [], envFrom = [] }) => [
    ...env.flatMap((variable) => [
      ...references('ConfigMap', variable.valueFrom?.configMapKeyRef, `env ${variable.name} of container ${name}`),
      ...references('Secret', variable.valueFrom?.secretKeyRef, `env ${variable.name} of container ${name}`),
    ]),
    ...envFrom.flatMap((source) => [
      ...references('ConfigMap', source.configMapRef, `envFrom of container ${name}`),
      ...references('Secret', source.secretRef, `envFrom of container ${name}`),
    ]),
  ]);
  const inVolumes = (spec?.volumes ?? []).flatMap(({ name, configMap, secret, projected }) => [
    ...references('ConfigMap', configMap, `volume ${name}`),
    ...references('Secret', secret && { ...secret, name: secret.secretName }, `volume ${name}`),
    ...(projected?.sources ?? []).flatMap((source) => [
      ...references('ConfigMap', source.configMap, `volume ${name}`),
      ...references('Secret', source.secret, `volume ${name}`),
    ]),
  ]);
  return [...inContainers, ...inVolumes];
}
