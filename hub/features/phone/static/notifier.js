// The service worker through which phones show notifications. It caches nothing.

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  const pages = self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const isOurs = (page) => page.url.startsWith(self.registration.scope);
  event.waitUntil(pages.then((open) => open.find(isOurs)?.focus() ?? self.clients.openWindow("./")));
});
