package daemon

import (
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

type composeProject struct {
	Services map[string]struct {
		Environment map[string]string `json:"environment"`
		Volumes     []struct {
			Source string `json:"source"`
		} `json:"volumes"`
		Ports []struct {
			Published string `json:"published"`
		} `json:"ports"`
	} `json:"services"`
}

// resolveCompose needs no Docker engine.
func resolveCompose(t *testing.T, environ []string) composeProject {
	t.Helper()
	program, err := exec.LookPath("docker-compose")
	if err != nil {
		rig.Missing(t, "docker-compose is not on the PATH")
	}
	command := exec.CommandContext(t.Context(), program, "--env-file", "/dev/null", "config", "--format", "json")
	command.Dir, command.Env = rig.Root(), slices.Concat(environ, []string{"HOME=" + t.TempDir()})
	output, err := command.Output()
	rig.Must(t, err)
	return rig.Decode[composeProject](t, string(output))
}

func TestCompose_WorksWithNoSettings(t *testing.T) {
	t.Parallel()
	// As `logs` and `down` run, in a shell that never had them.
	rig.Contains(t, resolveCompose(t, nil).Services["worker"].Environment["REMESSA_AMQP_URL"], "@rabbitmq:")
}

func TestCompose_PassesOnEverySetting(t *testing.T) {
	t.Parallel()
	onTheHost := map[string]string{"INBOX": "/srv/in", "OUTBOX": "/srv/out", "DATA": "/srv/data", "HTTP_ADDR": "127.0.0.1:9090", "ROLES": "ingest"}
	onTheHost["CUSTOMER_FOLDERS"], onTheHost["BANK_FOLDERS"] = "/srv/customers", "/srv/banks"
	var environ, passed []string
	for field := range reflect.TypeFor[Config]().Fields() {
		name := field.Tag.Get("env")
		if value, ok := onTheHost[name]; ok {
			environ = append(environ, EnvPrefix+name+"="+value)
		} else if name != "" {
			passed = append(passed, EnvPrefix+name)
		}
		if _, secret := field.Tag.Lookup("secret"); secret {
			passed = append(passed, EnvPrefix+name+"_FILE")
		}
	}
	for _, variable := range passed {
		environ = append(environ, variable+"=a $value of "+variable)
	}

	services := resolveCompose(t, environ).Services
	for _, variable := range passed {
		for _, service := range []string{"ingest", "worker"} {
			got := strings.ReplaceAll(services[service].Environment[variable], "$$", "$") // config escapes what it prints.
			rig.Equal(t, service, got, "a $value of "+variable)
		}
	}
	var sources []string
	for _, volume := range services["ingest"].Volumes {
		sources = append(sources, volume.Source)
	}
	rig.Contains(t, strings.Join(sources, " "), "/srv/in", "/srv/out", "/srv/data", "/srv/customers", "/srv/banks")
	rig.Equal(t, "port", services["ingest"].Ports[0].Published, "9090")
	rig.Equal(t, "the workers' role", services["worker"].Environment["REMESSA_ROLES"], "worker")
}
