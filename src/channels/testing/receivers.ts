function service(answer) {
  const shown = [];
  const request = async ({ json }) => ({ answered: true, body: '', status: answer(JSON.stringify(json), shown) });
  return { shown, request };
}

function elementsOf(element) {
  return [
    element,
    ...[...(element.body ?? []), ...(element.items ?? []), ...(element.inlines ?? [])].flatMap(elementsOf),
  ];
}

/** A Teams workflow. It answers 202 even to a card that it then drops. `shown` has each posted card's text. */
export function fakeTeams() {
  return service((body, shown) => {
    const {
      type,
      attachments: [{ contentType, content }],
    } = JSON.parse(body);
    const valid = type === 'message' && contentType === 'application/vnd.microsoft.card.adaptive';
    if (!valid || content.type !== 'AdaptiveCard' || content.version !== '1.2') return 400;
    if (Buffer.byteLength(body) > 27_000) return 202;
    const elements = elementsOf(content);
    const texts = elements.filter((each) => 'text' in each);
    const markup = texts.some((each) => each.type !== 'TextRun' || /<\/?at>|\{\{(DATE|TIME)\(/i.test(each.text));
    shown.push({ text: texts.map(({ text }) => text).join(''), markup, links: content.actions.map(({ url }) => url) });
    return 202;
  });
}

/** matrix-alertmanager-receiver: one event for each alert, and an empty 200 even when that is too large to send. */
export function fakeMatrixReceiver() {
  return service((body, shown) => {
    const { alerts } = JSON.parse(body);
    const time = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/;
    if (!alerts.every(({ startsAt, endsAt }) => time.test(startsAt) && time.test(endsAt))) return 400;
    for (const { status, annotations } of alerts) {
      const text = annotations.description ?? annotations.summary;
      const html = text.replace(/[<>&'"+]/g, (char) => `&#${char.charCodeAt(0)};`);
      const event = JSON.stringify({ body: text, formatted_body: html }).replace(/[<>&]/g, '\\u0026');
      if (Buffer.byteLength(event) <= 64_000) shown.push({ status, text, markup: /@room|<!channel>/i.test(text) });
    }
    return 200;
  });
}
