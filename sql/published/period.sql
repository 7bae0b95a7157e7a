-- By played_on, which is in the project's time zone whatever the client's.
FROM interactions
WHERE (first_day IS NULL OR played_on >= first_day::DATE)
  AND (last_day IS NULL OR played_on <= last_day::DATE)
