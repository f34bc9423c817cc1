import type { TicketView } from '../../schemas/view.js';
import { type FileContents, jsonFile, type Stamp } from '../canonical/envelope.js';

export function ticketFiles({ research, proposal }: TicketView, stamp: Stamp): FileContents {
  return {
    ...(research && jsonFile('', 'research', stamp, research)),
    ...(proposal && jsonFile('', 'proposal', stamp, proposal)),
  };
}
