FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/remessa ./cmd/remessa

FROM alpine:3.22
# A volume that is mounted on one of these folders takes its owner and mode.
RUN addgroup -g 10001 remessa && adduser -D -H -u 10001 -G remessa remessa \
 && install -d -o remessa -g remessa -m 0755 /var/lib/remessa \
 && install -d -o remessa -g remessa -m 0700 /var/lib/remessa/data \
 && install -d -o remessa -g remessa -m 0750 /var/lib/remessa/customers /var/lib/remessa/banks \
 && install -d -o remessa -g remessa -m 2770 /var/lib/remessa/inbox /var/lib/remessa/outbox
COPY --from=build /out/remessa /usr/local/bin/remessa
USER remessa
WORKDIR /var/lib/remessa
ENV REMESSA_HTTP_ADDR=0.0.0.0:8080
# Go collects garbage less often, which is quicker, and more often again as memory nears the limit.
ENV GOGC=400 GOMEMLIMIT=96MiB
EXPOSE 8080
ENTRYPOINT ["remessa"]
CMD ["serve"]
