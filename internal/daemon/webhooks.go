package daemon

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/pipeline/deliver/webhook"
)

const webhookKeyCommand = "echo whsec_$(openssl rand -base64 32)"

func (c *Config) validateWebhook() {
	// Neither value is shown, since both are secrets.
	if c.WebhookURL != "" {
		c.require(safe.IsHTTPURL(c.WebhookURL), "WEBHOOK_URL", "expected an http or https URL")
		c.require(c.WebhookSecret != "", "WEBHOOK_SECRET", "is required with "+EnvPrefix+"WEBHOOK_URL: make one with `"+webhookKeyCommand+"`")
	}
	if c.WebhookSecret != "" {
		key, ok := webhook.ParseSecret(c.WebhookSecret)
		c.require(ok, "WEBHOOK_SECRET", "expected whsec_ and then 24 to 64 bytes in base64")
		c.refuseGuessable("WEBHOOK_SECRET", "it", guessableKey(key), webhookKeyCommand)
	}
}

func (d *Daemon) webhookSender() *webhook.Sender {
	own := func() webhook.Endpoint {
		c := d.config.latest()
		return webhook.Endpoint{URL: c.WebhookURL, Secret: c.WebhookSecret, Trusted: true}
	}
	return &webhook.Sender{
		Journal: d.Journal, Own: own,
		AllowPrivate: d.config.WebhookPrivate, WithLease: d.node.WithLease, Now: d.realNow, Log: d.log,
	}
}

func (d *Daemon) announceWaitingFiles(ctx context.Context) {
	loop.Loop{Name: "look for bank files that wait", Every: time.Second, Log: d.log}.Run(ctx, func(ctx context.Context) error {
		return d.Journal.AnnounceWaitingFiles(ctx, d.Journal.Now())
	})
}
