// Form fields from a JSON Schema.
//
// A field is { node, read }. `read()` gives its value, or undefined while it is blank, and throws an
// Error that names the field if what it holds will not do.

import { element, option } from "./drawing.js";

// `suggest(name)` may give the id of a datalist for the text fields of that name.
export function fieldsOf(schema, value, suggest = () => null) {
  return record(schema, value, { name: "", definitions: schema.$defs ?? {}, suggest });
}

function simplified(schema, definitions) {
  const choices = schema.anyOf?.filter(({ type }) => type !== "null");
  if (choices?.length === 1) {
    const { anyOf, ...rest } = schema;
    return { ...simplified(choices[0], definitions), ...rest, nullable: anyOf.length > 1 };
  }
  return schema.$ref ? { ...definitions[schema.$ref.split("/").at(-1)], ...schema, $ref: null } : schema;
}

function field(given, value, context) {
  const schema = simplified(given, context.definitions);
  const items = schema.items && simplified(schema.items, context.definitions);
  if (schema.enum || schema.type === "boolean") return choice(schema, value, context);
  if (schema.properties) return { ...record(schema, value, context), group: true, folds: true };
  if (schema.additionalProperties?.constructor === Object) return mapping(schema, value, context);
  if (items?.type === "integer") {
    const parse = (text) => text.split(/[\s,]+/).filter(Boolean).map((part) => number(part, context));
    return typed(value?.join(", "), parse, "3, 7, 12", context);
  }
  if (items) return { ...rows(value ?? [], (item) => field(items, item, context)), folds: "properties" in items };
  const example = schema.default || schema.examples?.[0] || "";
  if (["integer", "number"].includes(schema.type)) {
    return typed(value, (text) => number(text, context), example || "a number", context);
  }
  // Text is sent as it is, since a stray space may be the very fault.
  const isText = (schema.anyOf ?? [schema]).some(({ type }) => type === "string");
  if (isText) return typed(value, (text) => text, example, context);
  return typed(JSON.stringify(value), (text) => json(text, context), "JSON", context);
}

function number(text, { name }) {
  if (!text.trim() || !Number.isFinite(Number(text))) throw new Error(`\`${name}\` needs a number, not "${text}".`);
  return Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER ? text.trim() : Number(text);
}

function json(text, { name }) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`\`${name}\` needs JSON.`);
  }
}

function typed(value, parse, placeholder, { name, suggest }) {
  const plain = { spellcheck: false, autocapitalize: "off", autocomplete: "off" };
  const node = element("input", { "aria-label": name, placeholder, ...plain });
  if (suggest(name)) node.setAttribute("list", suggest(name));
  node.value = value ?? "";
  return { node, read: () => (node.value === "" ? undefined : parse(node.value)) };
}

function choice(schema, value, { name }) {
  const values = schema.enum ?? [true, false];
  const unset = option("", (schema.default ?? null) === null ? "(default)" : `(default: ${schema.default})`);
  const node = element("select", { "aria-label": name }, unset, ...values.map((one) => option(String(one))));
  node.selectedIndex = values.indexOf(value) + 1;
  return { node, read: () => values[node.selectedIndex - 1] };
}

function record(schema, value, context) {
  const members = Object.entries(schema.properties ?? {}).map(([key, member]) => {
    const name = `${context.name} ${key}`.trim();
    const { nullable, description = "" } = simplified(member, context.definitions);
    return { key, name, nullable, description, ...field(member, value?.[key], { ...context, name }) };
  });
  const titled = ({ key, node, description, group, folds }) => {
    const attributes = { class: "field", title: description };
    if (!folds) return element(group ? "div" : "label", attributes, key, node);
    const folded = element("details", attributes, element("summary", {}, key), node);
    return Object.assign(folded, { open: value?.[key] !== undefined });
  };
  return {
    node: element("div", { class: "fields" }, ...members.map(titled)),
    read() {
      const given = Object.fromEntries(members.map((m) => [m.key, m.read()]).filter(([, v]) => v !== undefined));
      if (context.name && !Object.keys(given).length) return undefined;
      for (const { key, name, nullable } of members) {
        if (key in given || !schema.required?.includes(key)) continue;
        if (!nullable) throw new Error(`Fill in \`${name}\`.`);
        given[key] = null;
      }
      return given;
    },
  };
}

// A list always ends in a blank row, and typing in that row adds another.
function rows(values, make) {
  const node = element("div", { class: "rows" });
  const made = [];
  const add = (value) => {
    const row = make(value);
    made.push(row);
    node.append(row.node);
    if (value === undefined) row.node.addEventListener("input", () => add(), { once: true });
  };
  [...values, undefined].forEach(add);
  const read = () => {
    const filled = made.map((row) => row.read()).filter((value) => value !== undefined);
    return filled.length ? filled : undefined;
  };
  return { node, read, group: true };
}

function mapping(schema, value, context) {
  const { nullable } = simplified(schema.additionalProperties, context.definitions);
  const pair = ([key, entry] = []) => {
    const from = typed(key, (text) => text, "from", { ...context, name: `${context.name} from` });
    const to = field(schema.additionalProperties, entry ?? undefined, { ...context, name: `${context.name} to` });
    to.node.placeholder ||= nullable ? "to (blank: null)" : "to";
    const read = () => {
      if (from.read() === undefined && to.read() === undefined) return undefined;
      if (from.read() === undefined) throw new Error(`Fill in \`${context.name} from\`.`);
      return [from.read(), to.read() ?? null];
    };
    return { node: element("div", { class: "pair" }, from.node, "→", to.node), read };
  };
  const pairs = rows(Object.entries(value ?? {}), pair);
  return { ...pairs, read: () => pairs.read() && Object.fromEntries(pairs.read()) };
}
