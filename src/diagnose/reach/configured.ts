import { namespaceOf, type Pod } from '../../domain/objects.ts';
import { uniqueBy } from '../collections.ts';
import { containerSpecs } from '../graph/containers.ts';
import { settingsOf } from '../graph/settings.ts';
import type { World } from '../world.ts';
import { type Address, addressesIn, formatAddress } from './addresses.ts';

export interface ConfiguredAddress extends Address {
  /** "env DB_HOST", "ConfigMap app (nginx.conf)" */
  where: string;
}

const hostKey = /(HOST(NAME)?|SERVER|ADDR(ESS)?|ENDPOINT|SERVICE|UPSTREAM|BACKEND|BROKERS?)$/i;
const ownAddress = /LISTEN|BIND|ADVERTISE|PUBLIC|EXTERNAL|NO_PROXY|ORIGIN|ALLOWED/i;

function inSettings(settings: Map<string, string | undefined>, where: (key: string) => string): ConfiguredAddress[] {
  return [...settings].flatMap(([key, value = '']) => {
    if (ownAddress.test(key)) return [];
    const bare = hostKey.test(key) && /^[a-z0-9][a-z0-9.-]*$/i.test(value) && !/^(\d+|true|false)$/i.test(value);
    const port = ['PORT', 'port', 'Port'].map((word) => Number(settings.get(key.replace(hostKey, word)))).find(Boolean);
    return (bare ? [{ host: value.toLowerCase(), port }] : addressesIn(value)).map((address) => ({
      ...address,
      where: where(key),
    }));
  });
}

/** `key: value`, `key=value` and `"key": "value"` lines, whatever the file's format. */
function linesOf(file: string): Map<string, string>[] {
  const pairs = [...file.slice(0, 32_768).matchAll(/^[ \t"-]{0,40}([\w.-]{1,80})"? ?[:=] ?["']?([^\s"',]{1,300})/gm)];
  // A host's port is the next one after it, in a file that may hold several of each.
  return pairs.flatMap(([, key = '', value = ''], index) => {
    const [, nextKey = '', nextValue = ''] = pairs[index + 1] ?? [];
    return hostKey.test(key)
      ? [new Map([[key, value], ...(/port$/i.test(nextKey) ? [[nextKey, nextValue] as const] : [])])]
      : [];
  });
}

/** What a container, or any container of the pod, is told to call: in its environment, command, probes and mounted config. */
export function configuredAddresses(world: World, pod: Pod, container?: string): ConfiguredAddress[] {
  const namespace = namespaceOf(pod);
  const specs = containerSpecs(pod.spec).filter(({ name }) => container === undefined || name === container);
  const found = specs.flatMap((spec) => {
    const words = (where: string, list: string[] = []): ConfiguredAddress[] =>
      addressesIn(list.join(' ')).map((address) => ({ ...address, where }));
    const mounted = (pod.spec?.volumes ?? []).filter(
      ({ name, configMap }) => configMap && spec.volumeMounts?.some((mount) => mount.name === name),
    );
    const files = mounted.flatMap(({ configMap }) =>
      Object.entries(world.get('ConfigMap', namespace, configMap?.name ?? '').value?.data ?? {}).flatMap(
        ([key, file = '']) => {
          const where = `ConfigMap ${configMap?.name} (${key})`;
          const active = file.replace(/^\s*#.*$/gm, '');
          return [
            ...inSettings(new Map([[key, active.trim()]]), () => where),
            ...linesOf(active).flatMap((pair) => inSettings(pair, () => where)),
          ];
        },
      ),
    );
    return [
      ...inSettings(settingsOf(world, namespace, spec), (key) => `env ${key}`),
      ...words('its command', [...(spec.command ?? []), ...(spec.args ?? [])]),
      ...words('its readiness probe', spec.readinessProbe?.exec?.command),
      ...files,
    ];
  });
  return uniqueBy(found, formatAddress).slice(0, 20);
}
