package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// workDir makes a new directory, so that no run resumes another's database.
func workDir(parent string) (string, error) {
	if parent != "" {
		if err := os.MkdirAll(parent, 0o750); err != nil {
			return "", err
		}
	}
	dir, err := os.MkdirTemp(parent, "hookline-bench-")
	if err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

// output runs a command. Its error ends with the last of what the command wrote.
func output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, tail(out))
	}
	return bytes.TrimSpace(out), nil
}

func tail(out []byte) []byte { return out[max(0, len(out)-2000):] }

// process is a command that runs while it is being watched.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // set before exited is closed
	peak   int64
}

func start(cmd *exec.Cmd, logPath string) (*process, error) {
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		if err := cmd.Wait(); err != nil {
			out, _ := os.ReadFile(logPath)
			p.err = fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, tail(out))
		}
	}()
	return p, nil
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// sampleMemory reads the kernel's high-water mark. The figure that wait4 gives
// would not do: a child inherits its parent's.
func (p *process) sampleMemory() {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	if match := highWater.FindSubmatch(status); match != nil {
		kilobytes, _ := strconv.ParseInt(string(match[1]), 10, 64)
		p.peak = max(p.peak, kilobytes<<10)
	}
}

func megabytes(n int64) string {
	if n == 0 {
		return "-"
	}
	return fmt.Sprintf("%d MB", n/1e6)
}
