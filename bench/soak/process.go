package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// process is one of our commands, serving HTTP on loopback.
type process struct {
	name, url string
	cmd       *exec.Cmd
}

var listening = regexp.MustCompile(`url=(http://127\.0\.0\.1:\d+)`)

// launch starts a built command with none of the user's settings, and waits until it listens.
func (s *soak) launch(ctx context.Context, name, command string, args ...string) (*process, error) {
	log, err := os.Create(filepath.Join(s.dir, name+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &process{name: name, cmd: exec.CommandContext(ctx, filepath.Join(s.dir, command), args...)}
	p.cmd.Env, p.cmd.Stderr = []string{"XDG_DATA_HOME=" + s.dir}, log
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	s.processes = append(s.processes, p)
	s.closers = append(s.closers, func() { _ = p.cmd.Process.Kill() }) // it may have ended already
	return p, await(ctx, time.Minute, func() error {
		logged, _ := os.ReadFile(log.Name())
		match := listening.FindSubmatch(logged)
		if match == nil {
			return fmt.Errorf("%s does not listen: %s", name, logged)
		}
		p.url = string(match[1])
		return nil
	})
}

// interrupt asks the process to stop, which it must do cleanly.
func (p *process) interrupt() error {
	err := p.cmd.Process.Signal(os.Interrupt)
	if err == nil {
		err = p.cmd.Wait()
	}
	if err != nil {
		return fmt.Errorf("stopping %s: %w", p.name, err)
	}
	return nil
}

var client = http.Client{Timeout: time.Minute}

// fetch is a GET, or with a body a POST. Any status but 200 is an error.
func (p *process) fetch(ctx context.Context, path, body string) (string, error) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, p.url+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	content, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %d %.300s", p.name, path, reply.StatusCode, content)
	}
	return string(content), err
}

// metrics reads /metrics, and adds up each metric over its labels.
func (p *process) metrics(ctx context.Context) (map[string]float64, error) {
	page, err := p.fetch(ctx, "/metrics", "")
	sums := map[string]float64{}
	for line := range strings.Lines(page) {
		if fields := strings.Fields(line); len(fields) == 2 {
			name, _, _ := strings.Cut(fields[0], "{")
			value, _ := strconv.ParseFloat(fields[1], 64)
			sums[name] += value
		}
	}
	return sums, err
}

// resident is the process's memory in bytes, for one that has no /metrics.
func (p *process) resident() (float64, error) {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	var size, pages int
	if _, err := fmt.Sscan(string(statm), &size, &pages); err != nil || pages == 0 {
		return 0, fmt.Errorf("%s has ended", p.name)
	}
	return float64(pages * os.Getpagesize()), nil
}
