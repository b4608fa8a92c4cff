"""Scripts that carry a phone page's IndexedDB from one browser to another."""

# The page's keys cannot be read back, unless this runs before it pairs.
KEEP_KEYS_READABLE = """() => {
  const derive = crypto.subtle.deriveKey.bind(crypto.subtle);
  crypto.subtle.deriveKey = (how, base, kind, _, uses) => derive(how, base, kind, true, uses);
}"""

_DONE = """const done = (request) => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });"""

SAVE = """async () => {
  DONE
  const [{name, version}] = await indexedDB.databases();
  const db = await done(indexedDB.open(name)), stores = [];
  for (const storeName of db.objectStoreNames) {
    const store = db.transaction(storeName).objectStore(storeName);
    const indexes = [...store.indexNames].map((each) => [each, store.index(each).keyPath]);
    const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
    for (const value of values) for (const [field, key] of Object.entries(value)) {
      if (key instanceof CryptoKey) value[field] = {jwk: await crypto.subtle.exportKey("jwk", key)};
    }
    stores.push({name: storeName, keyPath: store.keyPath, indexes, keys, values});
  }
  return JSON.stringify({name, version, stores, local: {...localStorage}});
}""".replace("DONE", _DONE)

LOAD = """async (text) => {
  DONE
  const {name, version, stores, local} = JSON.parse(text);
  Object.assign(localStorage, local);
  for (const value of stores.flatMap((store) => store.values)) {
    for (const [field, key] of Object.entries(value)) if (key?.jwk) {
      const uses = key.jwk.key_ops;
      value[field] = await crypto.subtle.importKey("jwk", key.jwk, "AES-GCM", false, uses);
    }
  }
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => stores.forEach(({name, keyPath, indexes, keys, values}) => {
    const store = opening.result.createObjectStore(name, {keyPath});
    indexes.forEach((index) => store.createIndex(...index));
    values.forEach((value, at) => store.put(value, keyPath ? undefined : keys[at]));
  });
  (await done(opening)).close();
}""".replace("DONE", _DONE)
