package machines

// shortcutField lists the states whose work a state does in one.
const shortcutField = "ShortcutFor"

// checkShortcuts runs before "${*}" is spread, which may drop states.
func (m *machine) checkShortcuts(g graph) {
	for _, name := range g.names() {
		field, given := g.state(name)[shortcutField]
		if given && len(texts(field)) == 0 {
			m.refuse(name, "its %s must list states", shortcutField)
		}
		for _, other := range texts(field) {
			if g.state(other) == nil {
				m.refuse(name, "it is a shortcut for %s, and there is no such state", other)
			}
		}
	}
}

// dropBlockedShortcuts takes out each shortcut that would skip a state which it does not list, such as one that a service has added.
func dropBlockedShortcuts(g graph) {
	for _, name := range g.names() {
		way := texts(g.state(name)[shortcutField])
		delete(g.state(name), shortcutField)
		for i := 1; i < len(way); i++ {
			if text(g.state(way[i-1]), "Next") != way[i] {
				g.bypass(name, way[0])
				break
			}
		}
	}
}
