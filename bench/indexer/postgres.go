package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

// postgres is a throwaway PostgreSQL server on loopback.
type postgres struct {
	bin, dir string
	port     int
}

func startPostgres(ctx context.Context) (*postgres, error) {
	// Debian keeps the server's programs off the PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil && len(found) == 0 {
		found = append(found, onPath)
	}
	if len(found) == 0 {
		return nil, errors.New("PostgreSQL's initdb was not found: install the postgresql package")
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	pg := &postgres{bin: filepath.Dir(found[len(found)-1]), port: port}
	if pg.dir, err = os.MkdirTemp("", "hookline-bench-postgres-"); err != nil {
		return nil, err
	}
	// Commits are as durable as SQLite's with synchronous=NORMAL, and the cache is ample.
	settings := fmt.Sprintf("-h 127.0.0.1 -p %d -c unix_socket_directories= -c synchronous_commit=off -c shared_buffers=1GB -c max_wal_size=4GB", port)
	steps := []*exec.Cmd{
		pg.command(ctx, "initdb", "-D", pg.dir, "-U", "postgres", "--auth=trust", "--no-sync", "--locale=C", "--encoding=UTF8"),
		pg.command(ctx, "pg_ctl", "start", "-D", pg.dir, "-l", filepath.Join(pg.dir, "log"), "-o", settings),
	}
	if os.Geteuid() == 0 {
		steps = slices.Insert(steps, 0, exec.CommandContext(ctx, "chown", "postgres", pg.dir))
	}
	for _, step := range steps {
		if _, err := output(step); err != nil {
			pg.stop()
			return nil, err
		}
	}
	return pg, nil
}

// command runs as the postgres user if we are root, which the server refuses to be.
func (pg *postgres) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	args = slices.Insert(args, 0, filepath.Join(pg.bin, program))
	if os.Geteuid() == 0 {
		args = slices.Insert(args, 0, "runuser", "-u", "postgres", "--")
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = pg.dir
	return cmd
}

func (pg *postgres) count(ctx context.Context, query string) (int, error) {
	out, err := output(pg.command(ctx, "psql", "-h", "127.0.0.1", "-p", strconv.Itoa(pg.port), "-U", "postgres", "-XAtc", query))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(out))
}

func (pg *postgres) stop() {
	_ = pg.command(context.Background(), "pg_ctl", "stop", "-D", pg.dir, "-m", "immediate").Run() // it may never have started
	_ = os.RemoveAll(pg.dir)
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
