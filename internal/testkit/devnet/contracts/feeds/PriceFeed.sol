// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// The two getters of a Chainlink feed. Anyone may set its answer.
contract PriceFeed {
    uint8 public immutable decimals;
    int256 private answer;
    uint256 private updatedAt;

    constructor(uint8 decimals_) {
        decimals = decimals_;
    }

    function set(int256 answer_, uint256 age) external {
        (answer, updatedAt) = (answer_, block.timestamp - age);
    }

    function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80) {
        require(updatedAt != 0, "no data");
        return (1, answer, updatedAt, updatedAt, 1);
    }
}
