import { chromium } from 'playwright-core';
import { findProgram } from './needs.js';

/** The system's Chromium, with background networking turned off. */
export function launchChromium() {
  return chromium.launch({
    executablePath: findProgram('chromium'),
    args: ['--disable-background-networking', '--disable-component-update', '--disable-quic'],
  });
}
