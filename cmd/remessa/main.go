// Command remessa splits batches of PIX, TED and boleto payments into one
// confirmed message each, settles each alone, and answers with a retorno.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/remessa/remessa/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal kills, which is safe too.
	os.Exit(cli.Run(ctx, os.Args[1:], os.Environ(), os.Stdout, os.Stderr))
}
