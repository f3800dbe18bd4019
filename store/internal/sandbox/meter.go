package sandbox

import (
	"errors"
	"sync/atomic"
	"unsafe"

	"modernc.org/libc"
	_ "modernc.org/sqlite" // its init finishes setting up the library
	sqlite3 "modernc.org/sqlite/lib"
)

// concurrency is how many statements run at once in a process. Others wait, so
// the memory of all together is bounded too.
const concurrency = 4

// meter counts what one statement allocates.
//
// SQLite's own heap limit is one for the whole process, where a greedy query
// would starve the indexer or a trade, and this build has it switched off. So
// the allocator is wrapped, and knows a sandbox by its thread state.
type meter struct {
	thread atomic.Pointer[libc.TLS]

	// Only that thread touches these.
	room int64
	stop <-chan struct{}
}

var (
	meters     [concurrency]meter
	idleMeters = make(chan *meter, concurrency)

	// The allocator that SQLite came with.
	malloc  func(*libc.TLS, int32) uintptr
	free    func(*libc.TLS, uintptr)
	realloc func(*libc.TLS, uintptr, int32) uintptr
	sizeOf  func(*libc.TLS, uintptr) int32

	// SQLite takes an allocator only before its first connection, so this cannot
	// wait for the first query.
	errInstall error
)

func init() {
	for i := range meters {
		idleMeters <- &meters[i]
	}
	errInstall = installAllocator()
}

// methods is SQLite's table of allocator functions. As a global, it never moves.
var methods sqlite3.Tsqlite3_mem_methods

func installAllocator() error {
	tls := libc.NewTLS()
	defer tls.Close()
	configure := func(option int32) bool {
		arguments := libc.NewVaList(uintptr(unsafe.Pointer(&methods)))
		defer libc.Xfree(tls, arguments)
		return sqlite3.Xsqlite3_config(tls, option, arguments) == sqlite3.SQLITE_OK
	}
	if configure(sqlite3.SQLITE_CONFIG_GETMALLOC) {
		fromC(&malloc, methods.FxMalloc)
		fromC(&free, methods.FxFree)
		fromC(&realloc, methods.FxRealloc)
		fromC(&sizeOf, methods.FxSize)
		methods.FxMalloc, methods.FxFree, methods.FxRealloc = toC(meteredMalloc), toC(meteredFree), toC(meteredRealloc)
		if configure(sqlite3.SQLITE_CONFIG_MALLOC) {
			return nil
		}
	}
	return errors.New("queries are off: another package opened SQLite before their memory limit could be installed")
}

// meterOf is nil for every connection but a sandbox's.
func meterOf(tls *libc.TLS) *meter {
	for i := range meters {
		if meters[i].thread.Load() == tls {
			return &meters[i]
		}
	}
	return nil
}

func (m *meter) stopped() bool {
	select {
	case <-m.stop:
		return true
	default:
		return false
	}
}

// take also refuses once time is up, which stops the parser and long rows of
// function calls: neither reaches the progress callback.
func (m *meter) take(bytes int32) bool {
	if int64(bytes) > m.room || m.stopped() {
		return false
	}
	m.room -= int64(bytes)
	return true
}

func meteredMalloc(tls *libc.TLS, size int32) uintptr {
	if m := meterOf(tls); m != nil && !m.take(size) {
		return 0
	}
	return malloc(tls, size)
}

func meteredRealloc(tls *libc.TLS, p uintptr, size int32) uintptr {
	if m := meterOf(tls); m != nil && !m.take(size-sizeOf(tls, p)) {
		return 0
	}
	return realloc(tls, p, size)
}

func meteredFree(tls *libc.TLS, p uintptr) {
	if m := meterOf(tls); m != nil {
		m.room += int64(sizeOf(tls, p))
	}
	free(tls, p)
}

// toC and fromC convert function pointers: in the translated C, one is the word
// of a Go func value. toC is sound for top-level functions, which never move.
func toC[F any](f F) uintptr { return *(*uintptr)(unsafe.Pointer(&f)) }

func fromC[F any](f *F, pointer uintptr) { *f = *(*F)(unsafe.Pointer(&pointer)) }
