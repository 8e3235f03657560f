// The API's messages. Scripts go by a message's code and remedies, and never by its words.

/** As text it is the cause alone, since the remedies' sentences name the API's calls and options. */
export class Advice extends String {
  constructor({ code, cause, remedies }) {
    super(cause);
    Object.assign(this, { code, remedies });
  }
}

function adviceInPlace(_, holder) {
  for (const [place, parts] of Object.entries(holder?.advice ?? {})) {
    const [, name, key] = /^(\w+)\.?(.*)$/.exec(place);
    if (key) holder[name][key] = new Advice(parts);
    else holder[name] = new Advice(parts);
  }
  return holder;
}

/** An answer, in which each message that has a code is `Advice`. A reviver would slow the rest. */
export const parseAnswer = (json) =>
  JSON.parse(json, json.includes('"advice":') ? adviceInPlace : undefined);

/** An error whose message may be `Advice`. */
export class Failure extends Error {
  constructor(message, facts) {
    super(message);
    Object.assign(this, { advice: message, code: message.code }, facts);
  }
}
