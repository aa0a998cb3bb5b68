// What an audit prints or reads back, saved in the checkout. It holds one side's material, so the next audit skips it.

const OPENING = String.raw`^\W{0,3}(?:json\s+)?[{[][^]{0,2500}?`;
const FORMS = [
  String.raw`^\W{0,3}# Claim audit \d{8}-`,
  String.raw`${OPENING}"(?:role|step)":\s*"(?:claims|vision|implementation|adjudication)"[^]*"claims":`,
  String.raw`${OPENING}"(?:schema|format)":\s*"abridge\.audit`,
  String.raw`${OPENING}"vision_status":`,
  // A list of claims, and an answer that does not name its step.
  String.raw`${OPENING}"headline":\s*(?:true|false),\s*"source":[^]{0,1100}?"quote":`,
  String.raw`${OPENING}"id":\s*"claim-\d\d",\s*"status":`,
  String.raw`^.*\r?\n(?:Findings|No findings|Partial|Unfinished|Cancelled): [^]*?\n[!·] claim-\d\d\b`,
].map((form) => new RegExp(form));

export function isOwnOutput(text: string): boolean {
  return FORMS.some((form) => form.test(text));
}
