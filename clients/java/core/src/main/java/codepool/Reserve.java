package codepool;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * The codes in memory, and the callers who wait for some. It does no I/O: {@link Fetcher} brings the codes.
 *
 * <p>They were taken with the guarded pop, so they can't repeat whatever Redis does afterwards. They
 * count as issued, and are never pushed back.
 */
final class Reserve {
    private final Duration length;
    private final Clock clock;
    private final Semaphore alarm = new Semaphore(0);
    private final Lock lock = new ReentrantLock();
    /** For the current period, and shortly before it ends for the next. */
    private final List<Shelf> shelves = new ArrayList<>();
    private final Deque<CompletableFuture<String>> waiters = new ArrayDeque<>();
    private final DemandMeter meter;
    private long issued;

    /** What the next fetch for a period should ask for. */
    record Order(int needed, int spare) {
    }

    Reserve(Duration length, Clock clock) {
        this.length = length;
        this.clock = clock;
        meter = new DemandMeter(length, System.nanoTime());
    }

    /** A code at once, or a place in the queue for one. Cancelling it gives the place up. */
    CompletableFuture<String> take() {
        Instant now = clock.instant();
        lock.lock();
        try {
            Shelf shelf = shelfAt(now);
            if (shelf != null && !shelf.codes.isEmpty()) {
                issued++;
                String code = shelf.codes.remove();
                if (shelf.hasRunLow()) {
                    alarm.release();
                }
                return CompletableFuture.completedFuture(code);
            }
            // All wait equally long, so those who have given up are at the front.
            while (!waiters.isEmpty() && waiters.peek().isDone()) {
                waiters.remove();
            }
            CompletableFuture<String> place = new CompletableFuture<>();
            waiters.add(place);
            alarm.release();
            return place;
        } finally {
            lock.unlock();
        }
    }

    int held() {
        return locked(() -> {
            Shelf shelf = shelfAt(clock.instant());
            return shelf == null ? 0 : shelf.codes.size();
        });
    }

    /** Keeps shelves for these periods and no others, and sets how full each should be. */
    List<Shelf> shelvesFor(List<Period> periods, Instant now) {
        return locked(() -> {
            shelves.removeIf(shelf -> !periods.contains(shelf.period));
            for (Period period : periods) {
                if (shelves.stream().noneMatch(shelf -> shelf.period.equals(period))) {
                    shelves.add(new Shelf(period));
                }
            }
            Demand demand = meter.read(System.nanoTime(), issued);
            shelves.forEach(shelf -> shelf.setTarget(demand, length, now));
            return List.copyOf(shelves);
        });
    }

    Order order(Shelf shelf) {
        return locked(() -> {
            waiters.removeIf(CompletableFuture::isDone);
            int needed = shelf.period.contains(clock.instant()) ? waiters.size() : 0;
            return new Order(needed, shelf.nextPiece());
        });
    }

    /** Shelves the codes, and serves those who wait. Returns whether to fetch again at once. */
    boolean receive(Shelf shelf, Order order, Fetched fetched) {
        List<Runnable> handovers = new ArrayList<>();
        boolean isWorthRepeating = locked(() -> {
            boolean hasMore = shelf.receive(fetched, order.spare());
            boolean isCurrent = shelf.period.contains(clock.instant());
            while (isCurrent && !waiters.isEmpty() && !shelf.codes.isEmpty()) {
                CompletableFuture<String> waiter = waiters.remove();
                if (!waiter.isDone()) {
                    issued++;
                    String code = shelf.codes.remove();
                    handovers.add(() -> waiter.complete(code));
                }
            }
            return hasMore;
        });
        // Outside the lock, which those woken are about to want.
        handovers.forEach(Runnable::run);
        return isWorthRepeating;
    }

    /** Burns every code held. */
    void dropCodes() {
        locked(() -> shelves.removeIf(shelf -> true));
    }

    void wakeFetcher() {
        alarm.release();
    }

    /** Returns early if the codes run low, or someone starts to wait. */
    void awaitNeed(Duration pause) throws InterruptedException {
        boolean isAwaited = locked(() -> waiters.stream().anyMatch(waiter -> !waiter.isDone()));
        alarm.tryAcquire(isAwaited ? 0 : pause.toNanos(), TimeUnit.NANOSECONDS);
        alarm.drainPermits();
    }

    private Shelf shelfAt(Instant now) {
        for (Shelf shelf : shelves) {
            if (shelf.period.contains(now)) {
                return shelf;
            }
        }
        return null;
    }

    private <T> T locked(Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
