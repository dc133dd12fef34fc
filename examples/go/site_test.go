package codepool

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// site is a private Redis and archive, filled by the binary in POOL_BIN.
type site struct {
	t      *testing.T
	folder string
	// It is about noon there, so no test straddles midnight.
	zone   *time.Location
	master *server
	redis  *redis.Client
}

type server struct {
	t          *testing.T
	folder     string
	port       int
	isSentinel bool
	command    *exec.Cmd
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func openSite(t *testing.T) *site {
	t.Parallel()
	zone := must(time.LoadLocation(fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)))
	s := &site{t: t, folder: t.TempDir(), zone: zone, master: startServer(t, "save ''\nrepl-diskless-sync-delay 0")}
	s.redis = redis.NewClient(&redis.Options{Addr: s.master.address()})
	t.Cleanup(func() { s.redis.Close() })
	s.pool(s.master, "init", "--job", "verify")
	return s
}

func (s *site) pool(on *server, args ...string) string {
	command := exec.Command(os.Getenv("POOL_BIN"), append(args, "--redis", "redis://"+on.address(), "--archive", "archive")...)
	command.Dir = s.folder
	output, err := command.CombinedOutput()
	if err != nil {
		s.t.Fatalf("POOL_BIN failed: %v: %s", err, output)
	}
	return string(output)
}

func (s *site) refill(on *server, size int) {
	write(s.t, filepath.Join(s.folder, "shop.toml"), fmt.Sprintf("timezone = '%s'\nahead = 0\nsize = %d", s.zone, size))
	s.pool(on, "refill", "--job", "shop.toml")
}

// These are below the ports that the system hands out, which a connection could take before the
// server starts, or while it restarts.
const firstPort, lastPort = 30_000, 30_499

var portsTried atomic.Int32

func freePort(t *testing.T) int {
	for {
		port := firstPort + int(portsTried.Add(1)) - 1
		if port > lastPort {
			t.Fatal("no port is free")
		}
		if probe, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			probe.Close()
			return port
		}
	}
}

func startServer(t *testing.T, settings string) *server {
	s := &server{t: t, folder: t.TempDir(), port: freePort(t)}
	s.isSentinel = strings.HasPrefix(settings, "sentinel")
	write(t, filepath.Join(s.folder, "redis.conf"), fmt.Sprintf("bind 127.0.0.1\nport %d\nlogfile log\n%s\n", s.port, settings))
	s.start()
	return s
}

func (s *server) start() {
	write(s.t, filepath.Join(s.folder, "log"), "")
	args, ready := []string{filepath.Join(s.folder, "redis.conf")}, "Ready to accept connections"
	if s.isSentinel {
		args, ready = append(args, "--sentinel"), "+monitor"
	}
	s.command = exec.Command("redis-server", args...)
	s.command.Dir = s.folder
	if err := s.command.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(s.kill)
	s.awaitLog(ready)
}

func (s *server) awaitLog(text string) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		log := string(must(os.ReadFile(filepath.Join(s.folder, "log"))))
		if strings.Contains(log, text) {
			return
		} else if time.Now().After(deadline) {
			s.t.Fatalf("no %q in: %s", text, log)
		}
	}
}

func (s *server) kill() {
	s.command.Process.Kill()
	s.command.Wait()
}

func (s *server) address() string {
	return fmt.Sprintf("127.0.0.1:%d", s.port)
}
