import { mapRead } from '../../domain/reads.ts';
import { defineTool, type ToolMaker } from './tool.ts';

export const healthTool: ToolMaker = ({ gate }) => {
  if (!gate.services.includes('health-checks')) return undefined;
  return defineTool({
    name: 'health_checks',
    description: 'Results of the configured HTTP health checks.',
    shape: {},
    run: async () =>
      mapRead(await gate.read({ type: 'health-checks' }), (checks) => {
        const lines = checks.map(
          ({ name, url, ok, outcome }) => `${name} (${url}) ${ok ? 'passes' : 'fails'}: ${outcome}`,
        );
        return [{ source: 'health-checks', query: 'lookout doctor', excerpt: lines.join('\n') }];
      }),
  });
};
