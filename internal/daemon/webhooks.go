package daemon

import (
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/report/webhook"
)

func (c *Config) validateWebhook() {
	// Neither value is shown, since both are secrets.
	if c.WebhookURL != "" {
		c.require(safe.IsHTTPURL(c.WebhookURL), "WEBHOOK_URL", "expected an http or https URL")
		c.require(c.WebhookSecret != "", "WEBHOOK_SECRET", "is required with "+EnvPrefix+"WEBHOOK_URL: make one with `echo whsec_$(openssl rand -base64 32)`")
	}
	c.require(c.WebhookSecret == "" || webhook.IsSecret(c.WebhookSecret), "WEBHOOK_SECRET", "expected whsec_ and then 24 to 64 bytes in base64")
}

func (d *Daemon) webhookSender() *webhook.Sender {
	return &webhook.Sender{
		Journal: d.Journal, Own: webhook.Endpoint{URL: d.config.WebhookURL, Secret: d.config.WebhookSecret},
		WithLease: d.node.WithLease, Now: d.now, Log: d.log,
	}
}
