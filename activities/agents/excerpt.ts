/** The start of a text, saying so if it is cut. */
export function headOf(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit)}\n[cut: ${text.length - limit} more characters]`;
}

/** The end of a program's output, which is where it says what went wrong. */
export function tailOf(output: string, limit = 600): string {
  const text = output.trim();
  return text.length <= limit ? text : `…${text.slice(-limit)}`;
}
