package localstack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"orderflow/internal/dev/process"
	"orderflow/internal/runtime/names"
	"orderflow/localstack/runner"
)

// usualPort is LocalStack's own default for the default application, since other tools look for it there.
// Any other has one of its own, so that its address does not depend on which was started first.
func usualPort(app string) int {
	const first, others = 4566, 400
	if app == "" || app == names.DefaultApp {
		return first
	}
	return first + 1 + int(crc32.ChecksumIEEE([]byte(app))%others)
}

func loopbackURL(port int) string { return fmt.Sprintf("http://127.0.0.1:%d", port) }

// listen opens the socket that LocalStack inherits, so that nobody can take the port in between.
func listen(opts Options) (*net.TCPListener, error) {
	on := func(port int) (*net.TCPListener, error) {
		return net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	}
	if opts.Port == 0 && !opts.Temporary {
		if listener, err := on(usualPort(opts.App)); err == nil {
			return listener, nil
		}
	}
	listener, err := on(opts.Port)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("port %d is in use: choose another with --port, or leave the flag out to get a free one", opts.Port)
	}
	return listener, err
}

// start starts LocalStack. It stops when the lifeline closes, as when this process ends, unless told to detach.
func (s *Stack) start(ctx context.Context, opts Options, listener *net.TCPListener) (lifeline io.WriteCloser, err error) {
	s.Endpoint = "http://" + listener.Addr().String()

	err = opts.Progress.Run("Starting LocalStack (the first time installs it)", func() error {
		cmd, err := runner.Command(ctx, "stack", s.settings(listener.Addr().String())...)
		if err != nil {
			return err
		}
		if lifeline, err = cmd.StdinPipe(); err != nil {
			return err
		}
		if err := s.spawn(cmd, listener); err != nil {
			return err
		}
		_ = listener.Close() // so that a request fails at once if the process has died
		if _, err := s.system(ctx); err != nil {
			log, _ := os.ReadFile(s.LogFile())
			return cmp.Or(ctx.Err(), fmt.Errorf("it did not start, and %s ends:\n%s", s.LogFile(), process.Tail(log)))
		}
		return nil
	})
	return lifeline, err
}

func (s *Stack) spawn(cmd *exec.Cmd, listener *net.TCPListener) error {
	socket, err := listener.File()
	if err != nil {
		return err
	}
	defer socket.Close()
	log, err := os.Create(s.LogFile())
	if err != nil {
		return err
	}
	defer log.Close()
	// The process inherits this lock and holds it for life. A process ID alone could be someone else's by now.
	alive, err := os.Create(s.runPath("alive"))
	if err != nil {
		return err
	}
	defer alive.Close()
	if err := syscall.Flock(int(alive.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}

	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = s.runPath(), log, log, []*os.File{socket, alive}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	s.PID = cmd.Process.Pid
	return errors.Join(json.NewEncoder(alive).Encode(s), s.save())
}

// settings keep LocalStack on loopback, in its own folder, and from calling anybody.
func (s *Stack) settings(address string) []string {
	return []string{
		"PATH=/usr/bin:/bin",
		"HOME=" + s.runPath(),
		"TMPDIR=" + s.runPath("tmp"),
		"FILESYSTEM_ROOT=" + s.runPath("root"),
		"OVERRIDE_IN_DOCKER=0", // in any container, it would take /var/lib/localstack for its own
		"GATEWAY_LISTEN=" + address,
		"LOCALSTACK_HOST=" + address,
		"API_ENDPOINT=" + s.Endpoint + "/unused",
		"DOCKER_HOST=unix://" + s.runPath("no-docker"),
		"AWS_EC2_METADATA_DISABLED=true",
		"DNS_ADDRESS=0",
		"DISABLE_EVENTS=1",
		"SKIP_SSL_CERT_DOWNLOAD=1",
		"SQS_ENDPOINT_STRATEGY=path",
		"SQS_DISABLE_CLOUDWATCH_METRICS=1",
		"CFN_IGNORE_UNSUPPORTED_RESOURCE_TYPES=1",
		"LAMBDA_EVENT_SOURCE_MAPPING_POLL_INTERVAL_SEC=0",
		"LS_LOG=warning",
	}
}

// system asks LocalStack which operating system its functions run on.
func (s *Stack) system(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.Endpoint+"/_localstack/info", nil)
	if err != nil {
		return "", err
	}
	var info struct{ System string }
	response, err := http.DefaultClient.Do(request)
	if err == nil {
		defer response.Body.Close()
		err = json.NewDecoder(response.Body).Decode(&info)
	}
	if err != nil || info.System == "" {
		return "", fmt.Errorf("no LocalStack answers at %s: start it, or run `%[2]s down` and `%[2]s up`", s.Endpoint, s.App)
	}
	if strings.HasPrefix(strings.ToLower(info.System), "darwin") {
		return "darwin", nil
	}
	return "linux", nil
}

func (s *Stack) alive() bool {
	lock, err := os.Open(s.runPath("alive"))
	if err != nil {
		return false
	}
	defer lock.Close()
	return isLocked(lock)
}

func isLocked(file *os.File) bool {
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// stop kills the stack's processes, which hold nothing worth a slower end, and forgets them.
func (s *Stack) stop() error {
	lock, err := os.Open(s.runPath("alive"))
	if err == nil {
		defer lock.Close()
		err = s.kill(lock)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(s.runPath())
}

func (s *Stack) kill(lock *os.File) error {
	if s.PID > 1 && isLocked(lock) {
		if err := syscall.Kill(-s.PID, syscall.SIGKILL); err != nil && !errors.Is(err, syscall.ESRCH) {
			return fmt.Errorf("stop process group %d: %w", s.PID, err)
		}
	}
	// The processes end by themselves when their lock file goes, so they are stopped even if their ID has been lost.
	if err := os.Remove(lock.Name()); err != nil {
		return err
	}
	for deadline := time.Now().Add(time.Minute); isLocked(lock); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("the processes that log to %s have not ended", s.LogFile())
		}
	}
	return nil
}
