import type { Container, Objects, Pod } from '../../domain/objects.ts';
import { namespaceOf } from '../../domain/objects.ts';
import type { World } from '../world.ts';

export type ConfigMap = Objects['ConfigMap'];

/** One key of a ConfigMap as a container gets it: as a variable, or as a file. */
export interface ConfigItem {
  configMap: ConfigMap;
  key: string;
  value: string;
  variable?: string;
  path?: string;
}

/** A ConfigMap of which the container gets every key: under a `prefix` in its environment, or in a `folder`. */
interface WholeConfigMap {
  configMap: ConfigMap;
  prefix?: string;
  folder?: string;
}

export interface ContainerConfig {
  items: ConfigItem[];
  whole: WholeConfigMap[];
}

/** All that a container gets from ConfigMaps. A variable that a later one overrides is left out. */
export function configOf(world: World, pod: Pod, container: Container): ContainerConfig {
  const read = (name = ''): ConfigMap | undefined => world.get('ConfigMap', namespaceOf(pod), name).value;
  const variables = new Map<string, ConfigItem>();
  const files: ConfigItem[] = [];
  const whole: WholeConfigMap[] = [];
  for (const { prefix = '', configMapRef } of container.envFrom ?? []) {
    const configMap = read(configMapRef?.name);
    if (!configMap) continue;
    whole.push({ configMap, prefix });
    for (const item of itemsOf(configMap)) variables.set(prefix + item.key, item);
  }
  for (const { name = '', valueFrom } of container.env ?? []) {
    const item = itemsOf(read(valueFrom?.configMapKeyRef?.name)).find(
      ({ key }) => key === valueFrom?.configMapKeyRef?.key,
    );
    if (item) variables.set(name, item);
    else variables.delete(name);
  }
  for (const { name, mountPath = '', subPath } of container.volumeMounts ?? []) {
    const volume = name?.startsWith('kube-api-access')
      ? undefined
      : pod.spec?.volumes?.find((each) => each.name === name);
    const folder = mountPath.replace(/\/$/, '');
    for (const source of [volume?.configMap, ...(volume?.projected?.sources ?? []).map((each) => each.configMap)]) {
      const configMap = read(source?.name);
      if (configMap && !subPath && !source?.items?.length) whole.push({ configMap, folder });
      for (const item of itemsOf(configMap)) {
        const file = source?.items?.length ? source.items.find(({ key }) => key === item.key)?.path : item.key;
        if (file && (!subPath || subPath === file))
          files.push({ ...item, path: subPath ? folder : `${folder}/${file}` });
      }
    }
  }
  return { items: [...[...variables].map(([variable, item]) => ({ ...item, variable })), ...files], whole };
}

function itemsOf(configMap: ConfigMap | undefined): ConfigItem[] {
  const keys = Object.keys(configMap?.data ?? {}).sort();
  return configMap ? keys.map((key) => ({ configMap, key, value: String(configMap.data?.[key] ?? '') })) : [];
}
