package codepool;

/** The length of a pool's list when it was last refilled, and now. */
record Supply(long refilled, long waiting) {
}
