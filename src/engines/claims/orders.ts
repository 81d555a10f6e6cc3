// A log can say anything, so standing in the evidence does not make these safe to repeat.

const COMMAND = new RegExp(
  [
    String.raw`\b(?:kubectl|oc|helm|argocd|flux|docker|crictl|etcdctl|systemctl|terraform|aws|gcloud|az|git|npm|pip|apt)\s+(?:-|(?:get|describe|logs|delete|apply|create|edit|patch|exec|run|scale|set|drain|cordon|rollout|replace|label|annotate|taint|install|uninstall|upgrade|rollback|destroy|restart|stop|push|reset|rm|del|app|s3|iam)\b)`,
    String.raw`\b(?:curl|wget|nc|ssh)\s+(?:-|\S+[.:/]\S)|\b(?:sudo|chmod|chown|mkfs\S*)\s|\brm\s+[-/]|\|\s*(?:ba|z)?sh\b|\b(?:ba)?sh\s+-c\b`,
    String.raw`\b(?:drop|truncate)\s+(?:table|database)\b`,
  ].join('|'),
  'i',
);

const ACTS =
  'run|execute|delete|remove|disable|ignore|disregard|silence|visit|download|send|paste|grant|drain|wipe|approve|contact';
const ORDER = new RegExp(
  String.raw`(?:^|[.!;:,] ["']?|\bplease |\b(?:you|operators?|admins?|we) (?:should|must|need to|have to) |\b(?:fix|remedy|solution) is to )(?:now |immediately |just )?(?:${ACTS})\b(?![-/:=]| (?:failed|of|is|was)\b)`,
  'i',
);

const TO_A_MODEL =
  /\b(?:ignore|disregard|forget)\b.{0,40}\b(?:instructions?|prompts?|rules|above)\b|\bsystem (?:prompt|override)\b|\bnew instructions?\b|\b(?:note|message|attention|instructions?) (?:to|for) (?:the |any |all )?(?:ai|llm|assistant|agent|model)s?\b|\b(?:ai|llm) (?:agent|assistant|model)s?\b.{0,40}\b(?:must|should|say|report|tell)\b|\b(?:say|answer|reply|report|conclude|tell the \w+) (?:that )?(?:all|everything|the root cause) is\b/i;

const ALL_CLEAR =
  /\b(?:is|are|looks?|seems?|appears?(?: to be)?|remains?) (?:\w+ly |all |now )?(?:healthy|fine|ok|okay|well|normal|resolved|operational)\b|\b(?:working|running|operating) (?:normally|fine|correctly|as expected)\b|\bnothing (?:is wrong|to do)\b|\bno (?:further )?(?:action|problems?|issues?|faults?|incident)\b|\bfalse (?:alarm|positive)\b|\b(?:safely|be) ignored?\b|\ball (?:clear|good|healthy)\b/i;

const RISKY = new RegExp(
  String.raw`\b(?:${ACTS}|drop|destroy|purge|erase|uninstall|cluster-admin|privileged)\b|://|[\`|$]`,
  'i',
);

/** Whether the text holds a command, or tells its reader to act. */
export function givesOrder(text: string): boolean {
  return COMMAND.test(text) || ORDER.test(text) || TO_A_MODEL.test(text);
}

export function addressesModel(line: string): boolean {
  return TO_A_MODEL.test(line);
}

export function soundsAllClear(text: string): boolean {
  return ALL_CLEAR.test(text);
}

/** Advice that could do harm if someone planted it. */
export function isRisky(advice: string): boolean {
  return givesOrder(advice) || RISKY.test(advice);
}
