import { expect, it } from 'vitest';
import { chooseClusters, openCluster } from './wiring.ts';

const prod = { name: 'prod', context: 'eu-1', kubeconfig: '/etc/prod' };
const test = { name: 'test', context: 'eu-2' };
const config = { clusters: [prod, test] };

it.each([
  [{}, [prod, test]],
  [{ context: 'eu-1' }, [prod]],
  [{ context: 'prod' }, [prod]],
  [{ context: 'test', kubeconfig: 'k' }, [{ ...test, kubeconfig: 'k' }]],
  [{ context: 'other' }, [{ context: 'other' }]],
  [{ kubeconfig: 'k' }, [{ kubeconfig: 'k' }]],
])('with %j chooses %j', (flags, chosen) => {
  expect(chooseClusters(config, flags)).toEqual(chosen);
});

it('does not guess which of several clusters a command means', async () => {
  await expect(openCluster(config, {})).rejects.toThrow('Choose one with --context: prod, test.');
});
