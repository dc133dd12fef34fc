package codepool;

import java.util.Optional;

/**
 * How a {@link CodePool} stands. The counts are since it was made.
 *
 * @param reserve the codes that can be issued now without Redis
 * @param redisAnswers whether the last fetch, at most two seconds ago, got a proper answer
 * @param problem why Redis has no codes to give, if it has none
 * @param fetches the round trips for codes, which go on while the reserve is full
 * @param failedFetches those that got no proper answer; "empty" and "stale" are proper answers
 * @param failedPops the calls that got no code
 */
public record CodePoolStatus(int reserve, boolean redisAnswers, Optional<String> problem,
        long fetches, long failedFetches, long failedPops) {

    /** Whether the next pop should get a code. */
    public boolean canIssue() {
        return reserve > 0 || problem.isEmpty();
    }
}
