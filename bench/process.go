package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	child "orderflow/internal/dev/process"
	"orderflow/internal/runtime/consumer"
)

// program is an executable, and all of its environment: nothing of this machine's reaches it.
type program struct{ args, env []string }

// process is a running program, to which this one plays the Lambda Runtime API.
type process struct {
	turn     sync.Mutex // it takes one invocation at a time
	cmd      *exec.Cmd
	api      *httptest.Server
	log      *os.File
	payloads chan []byte
	replies  chan []byte
}

func (p program) start(ctx context.Context, scratch string) *process {
	s := &process{log: must(os.CreateTemp(scratch, "log")), payloads: make(chan []byte, 1), replies: make(chan []byte, 1)}
	s.api = httptest.NewServer(s)
	s.cmd = child.New(ctx, "", nil, p.args[0], p.args[1:]...)
	s.cmd.Env = append([]string{"AWS_LAMBDA_RUNTIME_API=" + s.api.Listener.Addr().String()}, p.env...)
	s.cmd.Stdout, s.cmd.Stderr = s.log, s.log
	check(s.cmd.Start())
	return s
}

func (s *process) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if path.Base(r.URL.Path) != "next" { // a response, or an error
		reply, _ := io.ReadAll(r.Body) // the caller checks the reply
		w.WriteHeader(http.StatusAccepted)
		s.replies <- reply
		return
	}
	select {
	case payload := <-s.payloads:
		w.Header().Set("Lambda-Runtime-Aws-Request-Id", "bench")
		w.Header().Set("Lambda-Runtime-Deadline-Ms", fmt.Sprint(time.Now().Add(consumer.FunctionTimeout).UnixMilli()))
		http.ServeContent(w, r, "event.json", time.Time{}, bytes.NewReader(payload))
	case <-r.Context().Done():
	}
}

func (s *process) invoke(payload []byte) []byte {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.payloads <- payload
	select {
	case reply := <-s.replies:
		return reply
	case <-time.After(consumer.FunctionTimeout):
		panic(fmt.Errorf("%s did not reply:\n%s", s.cmd.Path, s.tail()))
	}
}

func (s *process) tail() string { return child.Tail(must(os.ReadFile(s.log.Name()))) }

func (s *process) stop() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
	s.api.Close()
	_ = s.log.Close()
}

// peakMB is the most memory that the process has had resident.
func (s *process) peakMB() float64 {
	_, peak, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)))), "VmHWM:")
	return must(strconv.ParseFloat(strings.Fields(peak)[0], 64)) / 1024
}

// cpuTime is how long a process's threads have run, by the scheduler's count of nanoseconds.
func cpuTime(pid int) (total time.Duration) {
	for _, file := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
		var ran time.Duration
		stat, _ := os.ReadFile(file) // a thread may have ended
		_, _ = fmt.Sscan(string(stat), &ran)
		total += ran
	}
	return total
}
