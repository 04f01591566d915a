package http

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"
)

// dialTimeout is how long one of a host's addresses is tried before the next.
const dialTimeout = 10 * time.Second

// dial looks a host up once, and connects to the very addresses that it checked.
func (o Options) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := o.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	if !o.AllowPrivate && slices.ContainsFunc(addrs, private) {
		return nil, fmt.Errorf("%s is a private, local or reserved address, and only public ones are allowed", host)
	}
	dial := o.Dial
	if dial == nil {
		dial = (&net.Dialer{Timeout: dialTimeout}).DialContext
	}
	err = fmt.Errorf("%s has no address", host)
	for _, addr := range addrs {
		var conn net.Conn
		conn, err = dial(ctx, network, net.JoinHostPort(addr.Unmap().String(), port))
		if err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func (o Options) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	if o.Resolve != nil {
		return o.Resolve(ctx, host)
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

// private reports whether addr may lead anywhere but the public internet.
func private(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) }
	if within("64:ff9b::/96") { // NAT64: it stands for the IPv4 address at its end
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	if addr.Is6() { // Teredo and 6to4 are tunnels to any IPv4 address
		return !within("2000::/3") || within("2001::/32") || within("2002::/16")
	}
	return !addr.IsGlobalUnicast() || addr.IsPrivate() ||
		slices.ContainsFunc([]string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4"}, within)
}
