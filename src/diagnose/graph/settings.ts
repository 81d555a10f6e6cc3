import type { Container } from '../../domain/objects.ts';
import type { World } from '../world.ts';

/** The container's environment. A value that comes from a Secret or the downward API is undefined. */
export function settingsOf(
  world: World,
  namespace: string,
  { env = [], envFrom = [] }: Container,
): Map<string, string | undefined> {
  const data = (name = ''): Record<string, string | undefined> =>
    world.get('ConfigMap', namespace, name).value?.data ?? {};
  return new Map([
    ...envFrom.flatMap(({ prefix = '', configMapRef }) =>
      Object.entries(data(configMapRef?.name)).map(([key, value]) => [prefix + key, value] as const),
    ),
    ...env.map(({ name = '', value, valueFrom }) => {
      const key = valueFrom?.configMapKeyRef;
      return [name, valueFrom ? key && data(key.name)[key.key ?? ''] : (value ?? '')] as const;
    }),
  ]);
}
