//go:build postgres

package postgres

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/store"
)

// expectWorking stores enough for a basis through a URL, and compares searches with those of memory.
func expectWorking(t *testing.T, url string) {
	t.Helper()
	s := must(Open(t.Context(), url, Write))
	defer s.Close()
	w, maker := contract.NewTwin(t, s, "working", small), contract.NewMaker(small, 1)
	w.Put(maker.Items("item", collection.FirstTraining)...)
	s.Settle(t.Context())
	check(s.UseHNSW(t.Context(), "working", true))
	check(s.UseHNSW(t.Context(), "working", false))
	w.Search(collection.Query{Item: maker.Item("")})
	w.Export()
}

// newRole returns the database's URL for a new role with no rights of its own.
func (d database) newRole() (name, url string) {
	name = fmt.Sprint("role", serial.Add(1))
	d.exec(fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'", name, d.Password))
	return name, strings.Replace(d.url(), "//semblance:", "//"+name+":", 1)
}

func TestTheLeastGrantsAreNamedAndAreEnough(t *testing.T) {
	t.Parallel()
	d := newDatabase(instances[0])
	role, url := d.newRole()
	_, err := Open(t.Context(), url, Write)
	expect(t, err, nil, "have an administrator run CREATE EXTENSION vector")

	// Hosted databases keep extensions in a schema that need not be on the search path.
	d.exec(
		"CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions; GRANT USAGE ON SCHEMA extensions TO PUBLIC",
	)
	_, err = Open(t.Context(), url, Write)
	expect(t, err, nil, "needs CREATE on the database")
	if strings.Contains(err.Error(), "pgvector") {
		t.Errorf("pgvector is blamed: %v", err)
	}
	d.exec("GRANT CREATE ON DATABASE " + d.name + " TO " + role)
	expectWorking(t, url)
}

func TestShardsNeedNoSuperuser(t *testing.T) {
	t.Parallel()
	d, held := newDatabase(instances[0]), newDatabase(instances[0])
	role, url := d.newRole()
	for _, each := range []database{d, held} {
		each.exec("CREATE EXTENSION vector; GRANT CREATE ON DATABASE " + each.name + " TO " + role)
	}
	d.exec(fmt.Sprintf(`CREATE SCHEMA semblance AUTHORIZATION %s;
		CREATE EXTENSION postgres_fdw; CREATE EXTENSION dblink SCHEMA semblance;
		GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO %[1]s`, role))
	check(Shard(t.Context(), url, []string{strings.Replace(url, d.name, held.name, 1)}))
	expectWorking(t, url)
}

func TestAFailedShardingLeavesEveryDatabaseFree(t *testing.T) {
	t.Parallel()
	d, first, second := newDatabase(instances[0]), newDatabase(instances[1]), newDatabase(instances[1])
	absent := database{instances[1], "absent"}
	expect(t, shard(d, first, absent), store.ErrUnavailable, "shard 1")

	// The last step fails, after the first shard has been marked.
	second.open(t, Read)
	second.exec("ALTER TABLE semblance.layout ADD CHECK (coordinator IS NULL)")
	expect(t, shard(d, first, second), nil, "shard 1")
	for _, free := range []database{d, first, second} {
		newTwin(t, free, "c", small)
	}
}

func TestALinkThatOnlyThisMachineCanUseIsRefused(t *testing.T) {
	t.Parallel()
	d, held := newDatabase(instances[0]), newDatabase(instances[1])
	// The coordinator is given only the first host, and this machine goes on to the second.
	dead := fmt.Sprintf("@127.0.0.1:%d,", freePort())
	err := Shard(t.Context(), d.url(), []string{strings.Replace(held.url(), "@", dead, 1)})
	expect(t, err, nil, "shard 0: the coordinator cannot reach it")
	newTwin(t, held, "c", small)
}

func freePort() int {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// behindPgBouncer returns the URL of a database through a pooler in session mode.
func (d database) behindPgBouncer(t *testing.T) string {
	if _, err := exec.LookPath("pgbouncer"); err != nil {
		t.Skip("this needs pgbouncer")
	}
	address := must(url.Parse(d.url()))
	port := freePort()
	base := filepath.Join(scratch, fmt.Sprint("pgbouncer", serial.Add(1)))
	check(os.WriteFile(base+".users", fmt.Appendf(nil, "%q %q\n", "semblance", d.Password), 0o644))
	check(os.WriteFile(base+".ini", fmt.Appendf(nil, `[databases]
pooled = host=127.0.0.1 port=%s dbname=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s.users
`, address.Port(), d.name, port, base), 0o644))
	args := []string{base + ".ini"}
	if os.Geteuid() == 0 {
		args = append([]string{"--user", "nobody"}, args...) // it refuses to be root
	}
	pooler := exec.Command("pgbouncer", args...)
	check(pooler.Start())
	t.Cleanup(server{process: pooler}.kill)
	address.Host, address.Path = fmt.Sprint("127.0.0.1:", port), "/pooled"
	for range 500 {
		if conn, err := net.Dial("tcp", address.Host); err == nil {
			conn.Close()
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return address.String()
}

func TestACoordinatorAndItsShardsWorkBehindPgBouncer(t *testing.T) {
	t.Parallel()
	d, held := newDatabase(instances[0]), newDatabase(instances[1])
	url := d.behindPgBouncer(t)
	check(Shard(t.Context(), url, []string{held.behindPgBouncer(t)}))
	expectWorking(t, url)
	if held.count("SELECT (current_setting('plan_cache_mode') = 'force_custom_plan')::integer") != 1 {
		t.Error("the shard lacks its settings")
	}
}

// undoVersion2 leaves a database, whether coordinator or shard, as schema version 1 had it.
const undoVersion2 = `DROP TABLE semblance.fingerprints, semblance.postings;
	DROP FUNCTION semblance.recount_fingerprints;
	UPDATE semblance.layout SET version = 1`

func TestShardsOfVersion1AreMigratedWithTheirCoordinator(t *testing.T) {
	t.Parallel()
	last := ownInstance(t)
	d, shards := newSharded(instances[0], last)
	w := newTwin(t, d, "c", small)
	w.Put(w.Items("item", 100)...)
	for _, each := range append(shards, d) {
		each.exec(undoVersion2)
	}
	last.Crash()
	_, err := Open(t.Context(), d.url(), Write)
	expect(t, err, store.ErrUnavailable, "shard 1 must be migrated")
	check(last.Resume())

	w.Tested = must(d.open(t, Write).Open(t.Context(), "c"))
	w.Export()
	for _, each := range shards {
		if each.count("SELECT version FROM semblance.layout") != len(migrations) {
			t.Error("a shard was left behind")
		}
	}
}
