-- Effect size against random guessing, in standard deviations of a guessing run's MAE.
--
-- label: Δ
-- better: higher
-- vector: ae
-- digits: 2
-- ranked_as: mae
(any_value(guessing_mae) - mean_error(ae)) / nullif(any_value(guessing_sd), 0)
