import { chromium } from 'playwright-core';
import { onPath } from './needs.js';

/** The system's Chromium, with background networking turned off. */
export function launchChromium() {
  return chromium.launch({
    executablePath: onPath('chromium'),
    args: ['--disable-background-networking', '--disable-component-update', '--disable-quic'],
  });
}
