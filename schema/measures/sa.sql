-- Standardised accuracy: the share of random guessing's MAE that the method avoids.
--
-- label: SA
-- better: higher
-- vector: ae
-- digits: 3
-- ranked_as: mae
accuracy(mean_error(ae), any_value(guessing_mae))
