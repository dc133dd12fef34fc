package codepool

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

func popAtOnce(t *testing.T, codes *Pool, count int) []string {
	issued := make([]string, count)
	var group sync.WaitGroup
	for index := range issued {
		group.Go(func() {
			var err error
			if issued[index], err = codes.Pop(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	return issued
}

func expectDistinct(t *testing.T, lots ...[]string) {
	t.Helper()
	all := slices.Sorted(slices.Values(slices.Concat(lots...)))
	if total := len(all); len(slices.Compact(all)) != total {
		t.Error("a code was issued twice")
	}
}

func expectFailure(t *testing.T, codes *Pool, kind error) {
	t.Helper()
	if _, err := codes.Pop(t.Context()); !errors.Is(err, kind) {
		t.Errorf("got %v, want %v", err, kind)
	}
}

func TestTheSharedVectors(t *testing.T) {
	var vectors struct {
		Keys []struct {
			Job, Grain, Zone, Key string
			Instant               time.Time
		}
		Typed []struct {
			Typed, Code, Fault string
			Position           int
		}
	}
	err := json.Unmarshal(must(os.ReadFile("../../tests/vectors/clients.json")), &vectors)
	if err != nil || len(vectors.Keys) == 0 || len(vectors.Typed) == 0 {
		t.Fatal("no vectors: ", err)
	}
	grains := map[string]Grain{"day": Day, "hour": Hour, "all": All}
	for _, vector := range vectors.Keys {
		codes := New(nil, vector.Job, must(time.LoadLocation(vector.Zone)), grains[vector.Grain], time.Second)
		if key := codes.KeyAt(vector.Instant); key != vector.Key {
			t.Errorf("got %s for %+v", key, vector)
		}
	}
	for _, vector := range vectors.Typed {
		want := map[string]error{"length": ErrLength, "character": CharacterError{vector.Position}}[vector.Fault]
		if code, err := CleanCode(vector.Typed); code != vector.Code || !errors.Is(err, want) {
			t.Errorf("got %q, %v for %+v", code, err, vector)
		}
	}
}

func TestTheScriptIsTheOneThatPoolPrints(t *testing.T) {
	if site := openSite(t); site.pool(site.master, "pop", "--script") != PopScript {
		t.Error("the copy differs")
	}
}

func TestEachCodeIsIssuedOnceAndEachFailureHasItsKind(t *testing.T) {
	site := openSite(t)
	codes := New(site.redis, "shop", site.zone, Day, 2*time.Second)
	site.refill(site.master, 101)
	must(site.redis.Save(t.Context()).Result())
	before := append(popAtOnce(t, codes, 100), must(codes.PopPlain(t.Context())))
	expectFailure(t, codes, ErrEmpty)

	site.master.kill()
	site.master.start()
	expectFailure(t, codes, ErrStale)
	site.refill(site.master, 100)
	expectDistinct(t, before, popAtOnce(t, codes, 100))

	must(site.redis.Set(t.Context(), "pool:state:{"+codes.KeyAt(time.Now())+"}", "no hash", 0).Result())
	if _, err := codes.Pop(t.Context()); errors.Is(err, ErrUnreachable) || !strings.Contains(fmt.Sprint(err), "WRONGTYPE") {
		t.Errorf("got %v", err)
	}
}

func TestAPopGivesUpOrWaitsOutASentinelFailover(t *testing.T) {
	for _, fault := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		t.Run(fault.String(), func(t *testing.T) {
			site := openSite(t)
			master := fmt.Sprintf("127.0.0.1 %d", site.master.port)
			replica := startServer(t, "save ''\nreplicaof "+master)
			replica.awaitLog("Finished with success")
			sentinel := startServer(t, "sentinel monitor main "+master+" 1\nsentinel down-after-milliseconds main 2000")
			sentinel.awaitLog("+slave")
			site.refill(site.master, 100)
			client := redis.NewFailoverClient(&redis.FailoverOptions{
				MasterName: "main", SentinelAddrs: []string{sentinel.address()},
			})
			defer client.Close()
			patient := New(client, "shop", site.zone, Day, time.Minute)
			before := popAtOnce(t, patient, 50)

			site.master.command.Process.Signal(fault)
			expectFailure(t, New(site.redis, "shop", site.zone, Day, 200*time.Millisecond), ErrUnreachable)
			waiting := make(chan []string, 1)
			go func() { waiting <- popAtOnce(t, patient, 50) }()
			replica.awaitLog("MASTER MODE enabled")
			site.refill(replica, 500)
			expectDistinct(t, before, <-waiting)
		})
	}
}

func TestOnlyPopWatchedIssuesWhereTheIDIsHidden(t *testing.T) {
	site := openSite(t)
	codes := New(site.redis, "shop", site.zone, Day, time.Second)
	site.refill(site.master, 1)
	state := "pool:state:{" + codes.KeyAt(time.Now()) + "}"
	must(site.redis.HSet(t.Context(), state, "identity", "none", "replid", "none").Result())
	must(site.redis.Do(t.Context(), "ACL", "SETUSER", "default", "-info").Result())
	expectFailure(t, codes, ErrStale)
	if code := must(codes.PopWatched(t.Context())); len(code) != 8 {
		t.Errorf("got %d characters", len(code))
	}
	if _, err := codes.PopWatched(t.Context()); !errors.Is(err, ErrEmpty) {
		t.Errorf("got %v, want %v", err, ErrEmpty)
	}
}
