// Where the phone is.

import { NodeError, number, oneOf, permissionRequired, within } from "./errors.js";
import { learn, permissions } from "./permissions.js";

const PRECISE_METERS = 100;

export async function locate(params) {
  const timeout = number(params, "timeoutMs", 10_000, 1, 120_000);
  const accuracy = oneOf(params, "desiredAccuracy", "balanced", ["coarse", "balanced", "precise"]);
  const maximumAge = number(params, "maxAgeMs", 0, 0);
  const options = { timeout, maximumAge, enableHighAccuracy: accuracy === "precise" };
  const refusal = permissionRequired("LOCATION", "location");
  const late = new NodeError("LOCATION_TIMEOUT", `No position came in ${timeout} ms. Raise timeoutMs.`);
  const none = new NodeError("LOCATION_UNAVAILABLE", "The phone has no position. Is Location on?");
  const unanswered = () => (permissions.location === "granted" ? late : refusal);
  const asked = new Promise((resolve, reject) => {
    const fail = (error) => reject({ 1: refusal, 2: none, 3: unanswered() }[error.code]);
    navigator.geolocation.getCurrentPosition(resolve, fail, options);
  });
  // Some browsers stop their own clock while their question is on screen.
  const { coords, timestamp } = await within(timeout + 1000, asked, unanswered());
  learn("location", "granted");
  return {
    data: {
      lat: coords.latitude,
      lon: coords.longitude,
      accuracyMeters: coords.accuracy,
      altitudeMeters: coords.altitude,
      speedMps: coords.speed,
      headingDeg: coords.heading,
      timestamp: new Date(timestamp).toISOString(),
      isPrecise: coords.accuracy <= PRECISE_METERS,
      source: "browser",
    },
  };
}
