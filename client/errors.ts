import { Refusal } from '../schemas/errors.js';

/** The process whose server this one relied on has left. */
export class HostGone extends Error {}

export class Unreachable extends Refusal {}
