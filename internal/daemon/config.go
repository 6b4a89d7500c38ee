package daemon

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/caarlos0/env/v11"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/settlement/starkbank"
	"github.com/remessa/remessa/splitter"
)

// EnvPrefix starts the name of every setting.
const EnvPrefix = "REMESSA_"

type (
	railName string
	role     string
)

const (
	railSandbox   railName = "sandbox"
	railHTTP      railName = "http"
	railStarkBank railName = "starkbank"
	railBankFile  railName = "bankfile"

	roleIngest role = "ingest"
	roleWorker role = "worker"
)

var railNames = []railName{railSandbox, railHTTP, railStarkBank, railBankFile}

// Config is every setting. The tag "expects" gives the error message for a value that
// does not parse, "secret" marks those that may also come from NAME_FILE, and
// "rails" those that only some rails use.
type Config struct {
	Rail          railName           `env:"RAIL"`
	RailURL       string             `env:"RAIL_URL" secret:"" rails:"http starkbank"`
	RailLookUpURL string             `env:"RAIL_LOOKUP_URL" secret:"" rails:"http"`
	RailFormerly  []payment.RailName `env:"RAIL_FORMERLY" rails:"http starkbank"`
	RailToken     string             `env:"RAIL_TOKEN" secret:"" rails:"http"`
	RailRate      float64            `env:"RAIL_RATE" rails:"http starkbank" expects:"a number of requests a second"`
	RailTimeout   time.Duration      `env:"RAIL_TIMEOUT" envDefault:"15s" expects:"a duration such as 15s"`
	RailPoll      time.Duration      `env:"RAIL_POLL" rails:"starkbank" envDefault:"10s" expects:"a duration such as 10s"`
	Payers        []string           `env:"PAYERS"`

	StarkEnvironment string `env:"STARKBANK_ENVIRONMENT" rails:"starkbank"`
	StarkAccessID    string `env:"STARKBANK_ACCESS_ID" rails:"starkbank"`
	StarkKeyPEM      string `env:"STARKBANK_KEY" secret:"" rails:"starkbank"`

	Inbox       string `env:"INBOX" envDefault:"./inbox"`
	Outbox      string `env:"OUTBOX"`
	Data        string `env:"DATA" envDefault:"./data"`
	DatabaseURL string `env:"DATABASE_URL" secret:""`
	AMQPURL     string `env:"AMQP_URL" secret:""`
	AMQPPrefix  string `env:"AMQP_PREFIX" envDefault:"remittance"`

	CustomerFolders string `env:"CUSTOMER_FOLDERS"`
	BankFolders     string `env:"BANK_FOLDERS" envDefault:"./banks"`

	HTTPAddr  string `env:"HTTP_ADDR" envDefault:"127.0.0.1:8080"`
	PublicURL string `env:"PUBLIC_URL"`
	TLSCert   string `env:"TLS_CERT"`
	TLSKey    string `env:"TLS_KEY"`
	Token     string `env:"TOKEN" secret:""`
	TokenList string `env:"TOKENS" secret:""`

	ApprovalAbove        int64 `env:"APPROVAL_ABOVE_CENTS" expects:"a whole number of cents"`
	ApprovalDailyAbove   int64 `env:"APPROVAL_DAILY_ABOVE_CENTS" expects:"a whole number of cents"`
	ApprovalChangedAbove int64 `env:"APPROVAL_CHANGED_ABOVE_CENTS" expects:"a whole number of cents"`
	ApprovalSignatures   int   `env:"APPROVAL_SIGNATURES" expects:"a whole number"`

	TrustedProxies []string `env:"TRUSTED_PROXIES"`

	OIDCIssuer       string `env:"OIDC_ISSUER"`
	OIDCClientID     string `env:"OIDC_CLIENT_ID"`
	OIDCClientSecret string `env:"OIDC_CLIENT_SECRET" secret:""`

	InstitutionName string `env:"INSTITUTION_NAME"`

	WebhookURL     string `env:"WEBHOOK_URL" secret:""`
	WebhookSecret  string `env:"WEBHOOK_SECRET" secret:""`
	WebhookPrivate bool   `env:"WEBHOOK_PRIVATE" expects:"true or false"`

	SMTPURL  string `env:"SMTP_URL" secret:""`
	MailFrom string `env:"MAIL_FROM"`

	Roles         []role `env:"ROLES" envDefault:"ingest,worker"`
	Workers       int    `env:"WORKERS" envDefault:"32" expects:"a whole number"`
	ConfirmWindow int    `env:"CONFIRM_WINDOW" envDefault:"1" expects:"a whole number"`

	SendFrom     calendar.TimeOfDay   `env:"SEND_FROM" envDefault:"08:00" expects:"a time such as 08:00"`
	BankOpens    *calendar.TimeOfDay  `env:"BANK_OPENS" expects:"a time such as 06:30"`
	BankCutOff   *calendar.TimeOfDay  `env:"BANK_CUTOFF" expects:"a time such as 16:00"`
	BoletoCutOff *calendar.TimeOfDay  `env:"BOLETO_CUTOFF" expects:"a time such as 22:00"`
	BillCutOff   *calendar.TimeOfDay  `env:"BILL_CUTOFF" expects:"a time such as 22:00"`
	TaxCutOff    *calendar.TimeOfDay  `env:"TAX_CUTOFF" expects:"a time such as 22:00"`
	ClosedDays   []splitter.Date      `env:"CLOSED_DAYS"`
	HoldRepeats  []account.RepeatRule `env:"HOLD_REPEATS" envDefault:"reference,date,barcode,batch"`
	RepeatDays   int                  `env:"REPEAT_DAYS" envDefault:"20" expects:"a whole number of days"`

	Language        locale.Locale `env:"LANG" envDefault:"en" expects:"en or pt-BR"`
	Receipts        bool          `env:"RETORNO_RECEIPTS" expects:"true or false"`
	CustomerQuotaMB int64         `env:"CUSTOMER_QUOTA_MB" envDefault:"2048" expects:"a whole number of MiB a day"`
	RetentionDays   int           `env:"RETENTION_DAYS" envDefault:"1825" expects:"a whole number of days"`
	LogLevel        slog.Level    `env:"LOG_LEVEL" envDefault:"info" expects:"debug, info, warn or error"`

	// These are worked out from the above.
	tokens      []auth.Token
	proxies     []netip.Prefix
	starkKey    starkbank.Key
	certificate tls.Certificate
	unknown     []string
	// unused lists the settings that are set but do not apply to this rail.
	unused []string
	faults map[string]string

	// environ is kept so that a reload finds the same files.
	environ  []string
	reloaded atomic.Pointer[Config]
}

// ReadConfig parses the settings. The caller validates those that it uses,
// and then asks for Err.
func ReadConfig(environ []string) *Config {
	c := &Config{faults: map[string]string{}, environ: environ}
	values := env.ToMap(environ)
	fields := map[string]reflect.StructField{}
	known := []string{"URL"}
	for field := range reflect.TypeFor[Config]().Fields() {
		name := field.Tag.Get("env")
		fields[field.Name], known = field, append(known, name)
		if _, secret := field.Tag.Lookup("secret"); secret {
			known = append(known, name+"_FILE")
			if err := readSecret(values, EnvPrefix+name); err != nil {
				c.fault(name+"_FILE", err.Error())
			}
		}
		rails, limited := field.Tag.Lookup("rails")
		if limited && values[EnvPrefix+name] != "" && !slices.Contains(strings.Fields(rails), values[EnvPrefix+"RAIL"]) {
			c.unused = append(c.unused, EnvPrefix+name)
		}
	}
	for variable := range values {
		if name, ours := strings.CutPrefix(variable, EnvPrefix); ours && !slices.Contains(known, name) && !strings.HasPrefix(name, "TEST_") {
			c.unknown = append(c.unknown, variable)
		}
	}

	var all env.AggregateError
	if errors.As(env.ParseWithOptions(c, env.Options{Prefix: EnvPrefix, Environment: values}), &all) {
		for _, err := range all.Errors {
			var parse env.ParseError
			errors.As(err, &parse)
			tag := fields[parse.Name].Tag
			c.fault(tag.Get("env"), fmt.Sprintf("found %q, expected %s", values[EnvPrefix+tag.Get("env")], tag.Get("expects")))
		}
	}
	c.Roles, c.Payers, c.ClosedDays, c.HoldRepeats = trimmed(c.Roles), trimmed(c.Payers), trimmed(c.ClosedDays), trimmed(c.HoldRepeats)
	return c
}

func readSecret(values map[string]string, variable string) error {
	path := values[variable+"_FILE"]
	if path == "" {
		return nil
	}
	if values[variable] != "" {
		return errors.New("set either this or " + variable + ", not both")
	}
	content, err := os.ReadFile(path)
	values[variable] = strings.TrimSpace(string(content))
	if err == nil && values[variable] == "" {
		return errors.New("the file is empty")
	}
	return err
}

func trimmed[S ~string](list []S) []S {
	for i := range list {
		list[i] = S(strings.TrimSpace(string(list[i])))
	}
	return slices.DeleteFunc(list, func(s S) bool { return s == "" })
}

// fault keeps the first thing wrong with a setting.
func (c *Config) fault(name, cause string) { c.faults[name] = cmp.Or(c.faults[name], cause) }

// Err reports every fault at once, by name.
func (c *Config) Err() error {
	if len(c.faults) == 0 {
		return nil
	}
	message := "the settings are not valid:"
	for _, name := range slices.Sorted(maps.Keys(c.faults)) {
		message += "\n  " + EnvPrefix + name + ": " + c.faults[name]
	}
	return errors.New(message)
}

// sandbox reports whether the rail moves no real money.
func (c *Config) sandbox() bool {
	return c.Rail == railSandbox || c.Rail == railStarkBank && c.StarkEnvironment == "sandbox"
}

// payingBank names the bank of a rail that pays from its own account, whatever account a batch names.
func (c *Config) payingBank() string {
	if c.Rail == railStarkBank {
		return "Stark Bank"
	}
	return ""
}

func (c *Config) has(r role) bool { return slices.Contains(c.Roles, r) }

// OutboxDir returns the outbox's path, or the default.
func (c *Config) OutboxDir() string { return cmp.Or(c.Outbox, "./outbox") }

// delivers reports whether this process writes the outbox. A worker on a
// machine of its own must not, unless told where the sender's outbox is.
func (c *Config) delivers() bool { return c.has(roleIngest) || c.DatabaseURL == "" || c.Outbox != "" }

// JournalLocation is where the journal is.
func (c *Config) JournalLocation() journal.Location {
	return journal.Location{Path: filepath.Join(c.Data, "journal.db"), URL: c.DatabaseURL}
}

// JournalSetting names the setting that says where the journal is.
func (c *Config) JournalSetting() string {
	if c.DatabaseURL != "" {
		return EnvPrefix + "DATABASE_URL"
	}
	return EnvPrefix + "DATA"
}
