import { isFields } from '../../domain/json.ts';
import { findBuiltIn } from '../../domain/kinds.ts';
import { groupOf, type KubeObject } from '../../domain/objects.ts';

/** Answers of the API server, which never have a name, and what is dropped anyway. */
const NAMELESS_KINDS = /^(Status|Secret)$|.(List|Review)$/i;
/** Settings of Kustomize and of Kubernetes' own programs. */
const SETTINGS = /(^|\.)config\.k8s\.io$/;

/**
 * What is wrong with a value that was meant as an object, but that `adopt` did not take: "a Pod without a name".
 * Undefined for a document that is something else, such as a chart's values or a tool's settings.
 */
export function misfitOf(value: unknown, list: Pick<KubeObject, 'apiVersion' | 'kind'> = {}): string | undefined {
  if (!isFields(value)) return undefined;
  const { apiVersion = list.apiVersion, kind = list.kind, metadata, spec } = value;
  const group = typeof apiVersion === 'string' ? groupOf(apiVersion) : '';
  if (SETTINGS.test(group) || NAMELESS_KINDS.test(String(kind))) return undefined;
  if (typeof kind !== 'string' || kind === '') {
    return apiVersion && isFields(metadata) ? 'an object without a "kind"' : undefined;
  }
  const meant = apiVersion
    ? metadata !== undefined || spec !== undefined || findBuiltIn({ group, kind })
    : isFields(metadata) && isFields(spec);
  if (!meant) return undefined;
  const subject = /^[a-z\d]{1,63}$/i.test(kind) ? `an object of kind ${kind}` : 'an object';
  const { name, namespace } = isFields(metadata) ? metadata : { name: undefined, namespace: undefined };
  if (!name) return `${subject} without "metadata.name"`;
  if (typeof name !== 'string') return `${subject} whose "metadata.name" is not text`;
  return `${subject} whose "${typeof (namespace ?? '') === 'string' ? 'apiVersion' : 'metadata.namespace'}" is not text`;
}
