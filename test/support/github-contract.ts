// GitHub's published descriptions of its REST and GraphQL APIs, to check requests and answers against.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { schema as published } from '@octokit/graphql-schema';
import Ajv from 'ajv';
import { buildClientSchema, graphql } from 'graphql';

const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');
// Ajv takes `nullable` only beside a type and outside an enumeration.
const description = JSON.parse(fs.readFileSync(file, 'utf8'), (key, value) => {
  if (value?.nullable !== true) return value;
  return { anyOf: [{ type: 'null' }, { ...value, nullable: undefined }] };
});
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, inlineRefs: false });
const validators = new Map();
let graphqlSchema;

const follow = (node) =>
  node?.$ref
    ? follow(
        node.$ref
          .split('/')
          .slice(1)
          .reduce((at, key) => at[key], description),
      )
    : node;

function check(schema, value, what) {
  if (!validators.has(schema))
    validators.set(schema, ajv.compile({ ...schema, components: { schemas: description.components.schemas } }));
  const validate = validators.get(schema);
  assert.ok(validate(value), `${what}: ${ajv.errorsText(validate.errors)}`);
}

/** Adds whatever the schema requires and the value lacks. */
function complete(node, value) {
  const schema = follow(node);
  const choices = schema.anyOf ?? schema.oneOf;
  if (value === null || (choices?.[0].type === 'null' && value === undefined)) return null;
  if (choices)
    return complete(
      choices.find(({ type }) => type !== 'null'),
      value,
    );
  if (schema.allOf) return schema.allOf.reduce((sofar, part) => complete(part, sofar), value);
  if (schema.type === 'array') return (value ?? []).map((each) => complete(schema.items, each));
  if (schema.type !== 'object') return value ?? schema.enum?.[0] ?? { string: 'x', boolean: false }[schema.type] ?? 1;
  const given = Object.keys(value ?? {}).filter((name) => value[name] !== undefined);
  for (const name of given) assert.ok(schema.properties[name], `GitHub sends no "${name}"`);
  const names = new Set([...given, ...(schema.required ?? [])]);
  return Object.fromEntries([...names].map((name) => [name, complete(schema.properties[name], value?.[name])]));
}

export function checkRequest(method, route, query, body) {
  const operation = description.paths[route][method.toLowerCase()];
  const parameters = (operation.parameters ?? []).map(follow).filter((each) => each.in === 'query');
  for (const [name, text] of query) {
    const { schema } = parameters.find((each) => each.name === name) ?? assert.fail(`${route} takes no ${name}`);
    check(schema, schema.type === 'integer' ? Number(text) : text, `${route}?${name}`);
  }
  const schema = operation.requestBody?.content['application/json'].schema;
  if (!schema) return assert.equal(body, undefined);
  check(schema, body, `the request to ${route}`);
  for (const name of Object.keys(body)) assert.ok(schema.properties[name], `${route} takes no ${name}`);
}

/** Returns the whole answer, of which `value` is the part that matters. */
export function buildAnswer(method, route, status, value) {
  const { schema } = follow(description.paths[route][method.toLowerCase()].responses[status]).content[
    'application/json'
  ];
  const answer = complete(schema, value);
  check(schema, answer, `the answer of ${route}`);
  return answer;
}

/** The schema checks the query, its variables and the answer. Only a resolver may fail. */
export async function runGraphql({ query, variables }, rootValue) {
  graphqlSchema ??= buildClientSchema(published.json);
  const result = await graphql({ schema: graphqlSchema, source: query, variableValues: variables, rootValue });
  for (const { message, originalError } of result.errors ?? []) assert.ok(originalError?.isRefusal, message);
  return result;
}
