SELECT hook, count(*) AS swaps, count(DISTINCT pool_id) AS pools, coalesce(sum(usd), 0) AS volume_usd
FROM swaps
WHERE hook IS NOT NULL
GROUP BY hook
ORDER BY swaps DESC, hook
