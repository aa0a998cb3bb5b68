// Tells a prompt that only agrees, such as "yes, do that", from one that asks for something by itself.
import { wordSet } from './tool-intent.ts';

const MAX_LENGTH = 80;
const AGREEING =
  wordSet(`yes yeah yep yup y ok okay k sure fine good great perfect agreed approved lgtm right correct exactly
  do go proceed continue implement apply fix option both first second third ja oui si sí sim да давай`);
const FILLING =
  wordSet(`please pls thanks thank you that this it them these those so ahead on for with the one all of and now
  then sounds looks let lets s plan a b c 1 2 3 4 bitte mach das vas por favor hazlo`);
/** These scripts have no spaces between words. */
const UNSPACED =
  /はい|ええ|うん|お願いします|お願い|それで|そうして|進めて|続けて|ください|好的|好|可以|是的|继续|就这样|吧|네|좋아요|진행해|주세요/gu;

export function isAssent(prompt: string): boolean {
  if (prompt.length > MAX_LENGTH) return false;
  const words =
    prompt
      .toLowerCase()
      .replace(UNSPACED, ' yes ')
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const isChoice = words.length === 1 && words[0].length === 1;
  return (
    words.every((word) => AGREEING.has(word) || FILLING.has(word)) &&
    (isChoice || words.some((word) => AGREEING.has(word)))
  );
}
