import { FINISHED_IN_TRIALS, testFinishing } from '../../test/support/released.js';

testFinishing(FINISHED_IN_TRIALS);
